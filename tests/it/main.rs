//! Every integration test, in one binary so that it links once.

mod audit;
mod certificates;
mod commands;
mod corpus;
mod formats;
mod layers;
mod query;
mod reference;
mod released;
mod report;
mod solver;
mod support;
