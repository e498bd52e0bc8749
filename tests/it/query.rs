//! A request means the same whichever interface fills it in, and however its model was made.

use std::sync::Arc;

use evpo::frontend::{GivenBelief, GivenLimits, Input, Interface, Query, Request};
use evpo::{Blind, Horizon, Index, LoadOptions, Model, ModelBuilder, Number, Result, State, load, read_model};

const INTERFACES: [Interface; 2] = [Interface::CommandLine, Interface::Python];

/// A built-in model, a file, an export and a built model, each with two states.
fn models(strict: bool) -> Result<[Arc<Model>; 4]> {
    let options = LoadOptions { strict, ..LoadOptions::default() };
    let (tiger, mut export) = (load("tiger", &options)?, Vec::new());
    tiger.write_pomdp(&mut export)?;
    let file = "discount: 1\nvalues: reward\nstates: 2\nactions: 1\nobservations: 1\nT: * identity\nO: * uniform\n";
    let mut builder = ModelBuilder::new(["off", "on"], ["wait"], ["hush"])?;
    for state in ["off", "on"] {
        builder.transition(state, "wait", state, 1)?.emission("wait", state, "hush", 1)?;
    }
    builder.strict(strict);
    Ok([tiger, read_model("file", file, &options)?, read_model("export", export, &options)?, builder.build()?]
        .map(Arc::new))
}

fn rounded_beliefs() -> [GivenBelief; 2] {
    let entry = |state, chance: f64| (State::new(state), Box::new(chance) as Box<dyn Number>);
    [Input::Text("0.333333,0.666666".into()), Input::Parsed(vec![entry(0, 0.333333), entry(1, 0.666666)])]
}

#[test]
fn a_belief_is_read_as_strictly_as_its_model() -> Result<()> {
    for (lenient, strict) in models(false)?.into_iter().zip(models(true)?) {
        for interface in INTERFACES {
            let ask = |model: &Arc<Model>, belief| {
                Query::new(model.clone(), Request { interface, belief: Some(belief), ..Request::default() })
            };
            for belief in rounded_beliefs() {
                assert_eq!(ask(&lenient, belief)?.start, lenient.belief([(0, "1/3"), (1, "2/3")])?);
            }
            for belief in rounded_beliefs() {
                let refusal = ask(&strict, belief).unwrap_err().to_string();
                assert!(refusal.contains("not exactly 1"), "{refusal}");
                assert_eq!(refusal.starts_with("--belief: "), interface == Interface::CommandLine, "{refusal}");
            }
        }
    }
    Ok(())
}

#[test]
fn each_interface_is_told_how_to_discount_an_infinite_horizon() -> Result<()> {
    let [tiger, undiscounted, ..] = models(false)?;
    for (interface, repair) in INTERFACES.into_iter().zip(["--discount", "with_discount"]) {
        let request = || Request { interface, horizon: Some(Horizon::Infinite), ..Request::default() };
        assert_eq!(Query::new(tiger.clone(), request())?.horizon()?, Horizon::Infinite);
        assert!(Query::new(undiscounted.clone(), request())?.horizon().unwrap_err().to_string().contains(repair));
    }
    Ok(())
}

#[test]
fn both_interfaces_have_the_same_bounds_and_defaults() -> Result<()> {
    let [tiger, ..] = models(false)?;
    for interface in INTERFACES {
        let blind = |count| Request { interface, blind: Some(vec![Blind::Forever; count]), ..Request::default() };
        assert!(Query::new(tiger.clone(), blind(1000)).is_ok());
        assert!(Query::new(tiger.clone(), blind(1001)).unwrap_err().to_string().contains("limit of 1000"));

        let time = |limits| Query::new(tiger.clone(), Request { interface, limits, ..Request::default() });
        assert_eq!(time(GivenLimits::default())?.limits.time, evpo::Limits::default().time);
        assert_eq!(time(GivenLimits { work: Some(5), ..GivenLimits::default() })?.limits.time, None);
    }
    Ok(())
}
