//! The readers of typed text: numbers, horizons, beliefs, histories and the parameters of built-in models.
#![no_main]

use evpo::{BUILTINS, History, Horizon, LoadOptions, load, parse_number};
use evpo_fuzz::TIGER;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(number) = parse_number(text) {
        assert_eq!(parse_number(&number.to_string()), Ok(number));
    }
    if let Ok(horizon) = text.parse::<Horizon>() {
        assert_eq!(horizon.to_string().parse(), Ok(horizon));
    }
    if let Ok((belief, _)) = TIGER.parse_belief(text, false) {
        assert_eq!(TIGER.parse_belief(&TIGER.belief_text(&belief), true).unwrap().0, belief);
    }
    if let Ok(history) = History::parse(&TIGER, text) {
        assert_eq!(History::parse(&TIGER, &history.to_text(&TIGER)), Ok(history));
    }
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let options = LoadOptions { set: pairs.map(|(name, value)| (name.into(), value.into())).collect(), strict: false };
    if !options.set.is_empty() {
        BUILTINS.iter().for_each(|model| drop(load(model.name, &options)));
    }
});
