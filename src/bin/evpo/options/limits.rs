//! What a run may spend.

use std::time::Duration;

use evpo::frontend::GivenLimits;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct LimitArgs {
    /// Stop after this long, or `none` [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time, help_heading = "Limits")]
    time_limit: Option<TimeLimit>,

    /// Stop after so many units of search work instead of by the clock, so that enclosures repeat exactly
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    pub work_limit: Option<u64>,

    /// Memory for the input and for the search, such as 500M or 2G [default: half of what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    memory_limit: Option<u64>,

    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Limits")]
    threads: Option<u16>,
}

#[derive(Clone, Copy)]
pub struct TimeLimit(pub Option<Duration>);

impl LimitArgs {
    pub fn given(&self) -> GivenLimits {
        let (time, threads) = (self.time_limit.map(|limit| limit.0), self.threads.map(usize::from));
        GivenLimits { time, work: self.work_limit, memory: self.memory_limit, threads }
    }
}

/// Splits `2.5 G` into a finite number that is not negative, and its unit in lower case.
fn with_unit(text: &str) -> Option<(f64, String)> {
    let figures = text.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let number: f64 = figures.trim_end().replace('_', "").parse().ok()?;
    (number.is_finite() && number >= 0.0).then(|| (number, text.trim()[figures.len()..].to_lowercase()))
}

pub fn parse_time(text: &str) -> Result<TimeLimit, &'static str> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(TimeLimit(None));
    }
    let seconds = with_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "ms" => Some(number / 1000.0),
        "" | "s" => Some(number),
        "m" | "min" => Some(number * 60.0),
        "h" => Some(number * 3600.0),
        _ => None,
    });
    // Decades are as good as no limit, and far more would overflow a deadline.
    let limit = |seconds: f64| TimeLimit((seconds < 1e9).then(|| Duration::from_secs_f64(seconds)));
    seconds.map(limit).ok_or("give a number of seconds, such as 10 or 0.5, or `none`")
}

fn parse_count(text: &str) -> Result<u64, &'static str> {
    let whole = with_unit(text).filter(|(number, unit)| unit.is_empty() && number.fract() == 0.0);
    whole.map(|(number, _)| number as u64).ok_or("give a whole number, such as 5000000 or 5e6")
}

pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let bytes = with_unit(text).and_then(|(number, unit)| {
        let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(&unit);
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix)?;
        Some((number * 1024f64.powi(power as i32)) as u64)
    });
    bytes.filter(|bytes| *bytes >= 1024).ok_or("give a size of at least 1K with its unit, such as 500M or 2G")
}
