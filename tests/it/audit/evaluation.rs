//! Policy values, losses and errors, against sums over every path of states.

use evpo::audit::{Hint, Values};
use evpo::{
    Action, Answer, Auditor, Blind, Check, History, Index, Limits, Model, ModelBuilder, Question, Rational, Sense,
    Solver, State, Stop,
};
use num_traits::{Signed, Zero};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{builtin, exact, number};

/// Three states, and two or three actions and observations. Some have costs, and some terminal values.
pub fn random_model(seed: u64) -> Model {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (actions, observations) = (2 + seed as usize % 2, 2 + seed as usize / 2 % 2);
    let mut row = |length: usize| {
        let mut weights: Vec<u32> = (0..length).map(|_| random.random_range(0..4)).collect();
        weights[random.random_range(0..length)] += 1;
        let total: u32 = weights.iter().sum();
        weights.into_iter().map(move |weight| format!("{weight}/{total}")).enumerate()
    };
    let mut builder = ModelBuilder::with_counts(3, actions, observations).unwrap();
    for (state, action) in itertools::iproduct!(0..3, 0..actions) {
        row(3).for_each(|(next, p)| _ = builder.transition(state, action, next, p).unwrap());
        row(observations).for_each(|(seen, p)| _ = builder.emission(action, state, seen, p).unwrap());
    }
    row(3).for_each(|(state, p)| _ = builder.start(state, p).unwrap());
    for (state, action) in itertools::iproduct!(0..3, 0..actions) {
        builder.reward(state, action, random.random_range(-9..10)).unwrap();
    }
    builder.discount(["1", "9/10", "1/2"][seed as usize % 3]).unwrap();
    builder.sense(if seed % 5 < 2 { Sense::Cost } else { Sense::Reward });
    let vectors = (0..seed % 7 / 3).map(|_| [(); 3].map(|()| random.random_range(-9..10)));
    builder.build().unwrap().with_terminal_values(vectors.collect::<Vec<_>>()).unwrap()
}

/// A stochastic rule that depends on the whole history.
fn fickle(history: &History) -> [(Action, Rational); 2] {
    let code: usize = history.0.iter().fold(1, |code, (a, o)| 7 * code + 3 * a.position() + o.position());
    let first = Rational::new((code % 4).into(), 3.into());
    [(Action::new(1), number("1") - &first), (Action::new(0), first)]
}

/// The value of `fickle` from a known state. It uses beliefs only for terminal values.
fn by_paths(model: &Model, state: State, history: &History, steps: usize) -> Rational {
    if steps == 0 {
        let belief = model.follow(model.start(), history).unwrap();
        let dot = |vector: Vec<Rational>| belief.iter().map(|(s, p)| p * &vector[s.position()]).sum::<Rational>();
        let values = model.terminal_values().into_iter().map(dot);
        return if model.sense() == Sense::Cost { values.min() } else { values.max() }.unwrap_or_default();
    }
    let mut total = Rational::zero();
    for (action, chance) in fickle(history).into_iter().filter(|(_, chance)| !chance.is_zero()) {
        total += &chance * model.reward(state, action);
        for (next, moves) in model.transition(state, action).iter() {
            for (seen, emits) in model.emission(action, next).iter() {
                let longer = History([&history.0[..], &[(action, seen)]].concat());
                total += &chance * &moves * emits * model.discount() * by_paths(model, next, &longer, steps - 1);
            }
        }
    }
    total
}

fn ask_fickle(question: &Question) -> evpo::Result<Answer> {
    Answer::probabilities(fickle(&question.history()))
}

/// Answers with the exact Q^`blind` for `shift` more steps, times `factor`.
fn shifted(model: &Model, shift: isize, blind: Blind, factor: &str) -> impl FnMut(&Question) -> evpo::Result<Answer> {
    let (mut solver, factor) = (Solver::new(model, &Limits::none()), number(factor));
    move |question| match question.steps_left.saturating_add_signed(shift) {
        0 => Answer::q(model.actions().iter().map(|action| (action, 0))),
        steps => {
            let q = solver.action_values(question.belief, steps, &[blind])?.q.remove(0);
            Answer::q(model.actions().iter().zip(q.iter().map(|q| exact(q) * &factor)))
        }
    }
}

#[test]
fn always_listening_has_its_known_regret() {
    let tiger = builtin("tiger");
    let (listen, mut asked) = (tiger.actions().find("listen").unwrap(), 0);
    let mut policy = |_: &Question| {
        asked += 1;
        Ok(Answer::action(listen))
    };
    let audit = Auditor::new(&tiger, 3).policy(&mut policy).unwrap();
    assert_eq!(exact(&audit.regret), number("51623/10000"));
    assert_eq!(exact(&audit.policy_value), number("-2.8525"));
    // Two of the seven histories end in one belief.
    assert_eq!((asked, audit.beliefs_audited), (6, 6));
    let loss = audit.decision_loss.unwrap();
    // After hearing left twice, opening right is worth (10 × 289 − 100 × 9) / 298, and listening −1.
    assert_eq!((exact(&loss.worst), loss.suboptimal), (number("1990/298") + number("1"), 2));
    assert_eq!(exact(&loss.mean), exact(&loss.worst) / number("3"));
    assert_eq!(loss.worst_at().place.describe(&tiger), "after listen:tiger-left,listen:tiger-left, with 1 step left");
}

#[test]
fn the_optimal_policy_has_no_regret_and_no_error() {
    for model in (0..30).map(random_model) {
        let auditor = Auditor { all_beliefs: true, ..Auditor::new(&model, 3) };
        let audit = auditor.policy(&mut shifted(&model, 0, Blind::NEVER, "1")).unwrap();
        assert_eq!(audit.policy_value.as_ref(), Some(&audit.optimal_value));
        assert_eq!(exact(&audit.regret), number("0"));
        assert_eq!((audit.check(&number("0")), &audit.hints[..]), (Check::Pass, &[][..]));
    }
}

#[test]
fn a_stochastic_policy_of_the_history_has_the_value_of_its_paths() {
    for model in (0..21).map(random_model) {
        let expected: Rational =
            model.start().iter().map(|(state, p)| p * by_paths(&model, state, &History::default(), 3)).sum();
        for all_beliefs in [false, true] {
            let auditor = Auditor { by_history: true, all_beliefs, ..Auditor::new(&model, 3) };
            let audit = auditor.policy(&mut ask_fickle).unwrap();
            assert_eq!(exact(&audit.policy_value), expected);
            assert_eq!(exact(&audit.regret), (exact(&audit.optimal_value) - &expected).abs());
        }
    }
}

#[test]
fn any_work_limit_encloses_the_truth() {
    let mut stopped = 0;
    for (model, work) in (0..20).map(random_model).zip([0, 100, 500, 2000].into_iter().cycle()) {
        let auditor = Auditor { by_history: true, ..Auditor::new(&model, 4) };
        let truth = auditor.policy(&mut ask_fickle).unwrap();
        let cut = Auditor { limits: Limits::work(work), ..auditor }.policy(&mut ask_fickle).unwrap();
        assert!(cut.policy_value.as_ref().unwrap().contains(&exact(&truth.policy_value)));
        assert!(cut.regret.as_ref().unwrap().contains(&exact(&truth.regret)));
        for (rough, fine) in
            cut.decision_loss.iter().flat_map(|loss| &loss.decisions).zip(&truth.decision_loss.unwrap().decisions)
        {
            assert!(rough.loss.contains(&exact(&fine.loss)));
        }
        if cut.stop.is_some() {
            stopped += 1;
            assert_eq!(cut.check(&number("1e9")), Check::Undecided);
        }
    }
    assert!(stopped >= 10);
}

#[test]
fn the_memory_limit_and_an_interrupt_end_the_walk() {
    let model = random_model(3);
    let limits = Limits { memory: Some(1 << 20), ..Limits::work(1 << 22) };
    let auditor = Auditor { by_history: true, limits, ..Auditor::new(&model, 12) };
    let monitor = auditor.limits.monitor.clone();
    let interview = auditor.interview(&mut ask_fickle).unwrap();
    monitor.interrupt();
    assert_eq!(interview.judge().unwrap().stop, Some(Stop::MemoryLimit));
    let audit = auditor.policy(&mut ask_fickle).unwrap();
    assert_eq!((audit.stop, audit.beliefs_answered), (Some(Stop::Interrupted), 0));
}

#[test]
fn value_error_is_apart_from_decision_loss() {
    let tiger = builtin("tiger");
    let audit = Auditor::new(&tiger, 1).policy(&mut shifted(&tiger, 0, Blind::NEVER, "2")).unwrap();
    let error = &audit.value_errors[0];
    assert_eq!((exact(&error.worst), exact(&error.mean)), (number("45"), number("91/3")));
    assert_eq!(exact(&audit.regret), number("0"));
    assert_eq!((audit.check(&number("45")), audit.check(&number("44.999"))), (Check::Pass, Check::Fail));
}

#[test]
fn numbers_that_answer_another_question_get_a_hint() {
    let tiger = builtin("tiger");
    let hints = |shift, blind, factor| {
        Auditor::new(&tiger, 5).policy(&mut shifted(&tiger, shift, blind, factor)).unwrap().hints
    };
    assert_eq!(hints(1, Blind::NEVER, "1"), [Hint::OneStepMore]);
    assert_eq!(hints(-1, Blind::NEVER, "1.001"), [Hint::OneStepFewer]);
    assert_eq!(hints(0, Blind::Forever, "1"), [Hint::OpenLoop]);
    assert_eq!(hints(0, Blind::NEVER, "-1"), [Hint::Negated]);
    assert_eq!(hints(0, Blind::NEVER, "1.3"), []);
}

#[test]
fn all_beliefs_are_the_reachable_ones() {
    let maze = builtin("t-maze");
    let auditor = Auditor { all_beliefs: true, ..Auditor::new(&maze, 10) };
    let audit = auditor.policy(&mut |_: &Question| Ok(Answer::action(Action::new(4)))).unwrap();
    assert_eq!((audit.beliefs_audited, exact(&audit.regret)), (181, number("5")));
}

#[test]
fn a_long_history_does_not_overflow_the_stack() {
    let mut builder = ModelBuilder::with_counts(1, 1, 1).unwrap();
    builder.transition(0, 0, 0, 1).unwrap().emission(0, 0, 0, 1).unwrap();
    let model = builder.build().unwrap();
    let auditor = Auditor::new(&model, evpo::MAX_HORIZON);
    let mut last = 0;
    let mut policy = |question: &Question| {
        if question.steps_left == 1 {
            last = question.history().0.len();
        }
        Ok(Answer::action(Action::new(0)))
    };
    drop(auditor.interview(&mut policy).unwrap());
    assert_eq!(last, evpo::MAX_HORIZON - 1);
}

#[test]
fn the_infinite_horizon_value_of_tiger_is_enclosed() {
    let tiger = builtin("tiger");
    let value = evpo::infinite_horizon_value(&tiger, tiger.start(), &Limits::none()).unwrap();
    assert!(number("19.37136837") < value.lower() && value.upper() < number("19.37136838"), "{value}");
    assert!(value.upper() - value.lower() < number("1e-9"));
}

#[test]
fn an_infinite_horizon_ignores_terminal_values_and_needs_a_discount() {
    // A cost of 3, then of 1 for ever, at γ = 1/2.
    let mut builder = ModelBuilder::with_counts(2, 1, 1).unwrap();
    for (state, cost) in [(0, 3), (1, 1)] {
        builder.transition(state, 0, 1, 1).unwrap().emission(0, state, 0, 1).unwrap().reward(state, 0, cost).unwrap();
    }
    builder.start(0, 1).unwrap().sense(Sense::Cost);
    let model = builder.build().unwrap().with_terminal_values([[500, -70]]).unwrap();
    assert!(evpo::infinite_horizon_value(&model, model.start(), &Limits::none()).is_err());
    let model = model.with_discount(0.5).unwrap();
    let auditor = Auditor { values: Some(Values::Infinite), ..Auditor::new(&model, 2) };
    let audit = auditor.policy(&mut |_: &Question| Answer::q([(Action::new(0), 4.25)])).unwrap();
    let checked = audit.infinite_horizon.as_ref().unwrap();
    assert!(checked.optimal_value.contains(&number("4")) && checked.error.contains(&number("0.25")));
    assert!(audit.value_errors.is_empty());
    assert_eq!([audit.check(&number("0.2499")), audit.check(&number("0.2501"))], [Check::Fail, Check::Pass]);
}

#[test]
fn a_mean_of_many_unrelated_fractions_is_a_true_enclosure() {
    let tiger = builtin("tiger");
    let chances = (1000..5000).map(|below: i32| Rational::new(1.into(), below.into()));
    let belief = |left: Rational| tiger.belief([(0, left.clone()), (1, number("1") - left)]).unwrap();
    let also_at = chances.clone().map(|left| (belief(left), 1.into())).collect();
    let listen = tiger.actions().find("listen").unwrap();
    let audit = Auditor { also_at, ..Auditor::new(&tiger, 1) }.policy(&mut |_: &Question| Ok(Answer::action(listen)));
    // Listening loses 10 − 110 p + 1 at each of them, and nothing at the start.
    let common = (1000..5000).map(num_bigint::BigInt::from).product::<num_bigint::BigInt>();
    let sum = Rational::new((1000..5000).map(|below| &common / below).sum(), common);
    let mean = audit.unwrap().decision_loss.unwrap().mean;
    assert!(mean.contains(&((number("44000") - number("110") * sum) / number("4001"))));
    assert!(!mean.is_exact() && mean.upper() - mean.lower() < number("1e-30"));
}
