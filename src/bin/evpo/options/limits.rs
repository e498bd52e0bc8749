//! What a run may spend.

use std::time::Duration;

use bytesize::{KIB, ParseOptions, UnitSystem};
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

    /// Stop, with exit code 0, once every value is enclosed this narrowly [default: exact values, or 1e-9 at `-H inf`]
    #[arg(long, value_name = "X", value_parser = parse_precision, allow_hyphen_values = true, help_heading = "Limits")]
    precision: Option<f64>,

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
        GivenLimits { time, work: self.work_limit, memory: self.memory_limit, threads, precision: self.precision }
    }
}

pub fn parse_time(text: &str) -> Result<TimeLimit, &'static str> {
    // To humantime, a capital M is a month.
    let text = text.trim().to_lowercase();
    if text == "none" {
        return Ok(TimeLimit(None));
    }
    let seconds = text.parse().or_else(|_| humantime::parse_duration(&text).map(|time| time.as_secs_f64()));
    // Decades are as good as no limit, and far more would overflow a deadline.
    let limit = |seconds: f64| TimeLimit((seconds < 1e9).then(|| Duration::from_secs_f64(seconds)));
    let seconds = seconds.ok().filter(|seconds| *seconds >= 0.0);
    seconds.map(limit).ok_or("give a number of seconds, such as 10 or 0.5, a time such as 10m, or `none`")
}

fn parse_count(text: &str) -> Result<u64, &'static str> {
    let whole = text.trim().replace('_', "").parse().ok().filter(|count: &f64| *count >= 0.0 && count.fract() == 0.0);
    whole.map(|count| count as u64).ok_or("give a whole number, such as 5000000 or 5e6")
}

fn parse_precision(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().map_err(|_| "give a positive number, such as 0.001 or 1e-6")
}

pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    // Without its B, `MB` is a power of 1024 too.
    let size = ParseOptions::default().short_units(UnitSystem::Iec).parse(text.trim_end_matches(['b', 'B']));
    let bytes = size.ok().map(|size| size.as_u64());
    bytes.filter(|bytes| *bytes >= KIB).ok_or("give a size of at least 1K with its unit, such as 500M or 2G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_have_their_documented_meanings() {
        let times = ["0.5", "500ms", "10m", "10M", "1.5h", "none"].map(|text| parse_time(text).unwrap().0);
        assert_eq!(
            times.map(|time| time.map_or(0, |time| time.as_millis())),
            [500, 500, 600_000, 600_000, 5_400_000, 0]
        );
        assert_eq!(["512M", "512 mb", "0.5GiB"].map(parse_size), [Ok(512 << 20); 3]);
    }
}
