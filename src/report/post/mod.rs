//! The experiments of Ran Wei's post "On the Exploration-Exploitation Tradeoff and Identifying Epistemic Actions in
//! POMDPs" (2023), redone with exact values.

mod claims;
mod experiments;
mod logic;
mod noisy_claims;
mod page;
mod published;

pub use experiments::PostScope;
