//! Follows pomdp-solve's policy graph: a finite-state controller, or one layer of nodes for each stage.

use std::path::Path;

use super::stages::Stages;
use super::vectors::AlphaVectorSet;
use crate::audit::{Answer, Policy, Question, Values};
use crate::error::{Error, Result, excerpt};
use crate::formats::{content_lines, read_text};
use crate::model::{Action, Index, Model, Observation};
use crate::number::{Exact, to_float};

const NOT_CLOSED: &str = "The graph has NOT converged: its links are meant for the stage before, which is missing. \
    This audits the file as a closed controller, not the policy that pomdp-solve found. For that, run it with \
    `-save_all true` and keep every file.";

/// A policy given by a `.pg` file.
pub struct PolicyGraph {
    /// One closed layer, or else the layers for 1, 2, … steps left.
    layers: Vec<Layer>,
    staged: bool,
    /// Whether the last layer's links lead back into it.
    closed: bool,
    start: Option<usize>,
    note: Option<String>,
}

struct Layer {
    nodes: Vec<Node>,
    /// One for each node, if the `.alpha` file is there.
    vectors: Option<AlphaVectorSet>,
}

struct Node {
    action: Action,
    /// For each observation.
    successors: Vec<Option<usize>>,
}

impl PolicyGraph {
    /// Reads a `.pg` file, with its `.alpha` file and its per-stage files if they lie beside it.
    ///
    /// It starts at node `start` or, without one, at the node whose alpha vector is best at the start belief.
    pub fn read(model: &Model, path: impl AsRef<Path>, start: Option<usize>) -> Result<Self> {
        let path = path.as_ref();
        let stages = Stages::ending_in(path, "pg")?;
        let layers: Vec<Layer> = match &stages {
            Some(stages) => (1..=stages.count)
                .map(|stage| Layer::read(model, &stages.file("pg", stage), &stages.file("alpha", stage)))
                .collect::<Result<_>>()?,
            None => vec![Layer::read(model, path, &path.with_extension("alpha"))?],
        };
        let closed = layers.last().is_some_and(|last| last.is_closed(model));
        let note = stages.as_ref().map(|stages| stages.note("pg")).or((!closed).then(|| NOT_CLOSED.to_owned()));
        Ok(Self { layers, staged: stages.is_some(), closed, start, note })
    }

    fn layer(&self, steps_left: usize) -> &Layer {
        &self.layers[steps_left.min(self.layers.len()) - 1]
    }

    /// The current node. The memory is 0 at the start, and afterwards the node plus 1.
    fn node(&self, question: &Question) -> Result<usize> {
        let layer = self.layer(question.steps_left);
        let best = || Some(layer.vectors.as_ref()?.best(question.belief)?.0);
        let node = question.memory.checked_sub(1).or(self.start).or_else(best).ok_or_else(|| {
            Error::new("a policy graph does not say where it starts")
                .with_help("put its .alpha file beside it, or give the start node")
        })?;
        if node >= layer.nodes.len() {
            return Err(Error::new(format!("the graph has no node {node}, only 0 to {}", layer.nodes.len() - 1)));
        }
        Ok(node)
    }
}

impl Policy for PolicyGraph {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let Question { model, belief, steps_left, .. } = *question;
        let layer = self.layer(steps_left);
        if steps_left > self.layers.len() && self.staged && !self.closed {
            return Err(Error::new("the graph has not converged, so it cannot act for more steps than it has stages")
                .with_help(format!("audit at most {} steps", self.layers.len())));
        }
        let node = self.node(question)?;
        let answer = Answer::action(layer.nodes[node].action);
        let is_outrun = self.staged && Stages::are_outrun(self.layers.len(), question.horizon());
        Ok(match layer.vectors.as_ref().filter(|_| !is_outrun) {
            Some(vectors) => answer.with_exact_v(model.sense().gain(vectors.dot(node, belief))),
            None => answer,
        })
    }

    fn remember(&self, question: &Question, action: Action, observation: Observation) -> Result<usize> {
        let position = self.node(question)?;
        let node = &self.layer(question.steps_left).nodes[position];
        if action != node.action {
            return Err(Error::new("a policy graph can only be audited at the beliefs that it reaches"));
        }
        node.successors[observation.position()].map(|next| next.saturating_add(1)).ok_or_else(|| {
            let seen = excerpt(question.model.observations().name(observation));
            Error::new(format!("node {position} of the graph has no successor for `{seen}`, which can be observed"))
        })
    }

    fn values(&self) -> Values {
        if self.staged || self.layers[0].vectors.is_none() { Values::Finite } else { Values::Unstated }
    }

    fn notes(&mut self) -> Vec<String> {
        self.note.iter().cloned().collect()
    }
}

impl Layer {
    fn read(model: &Model, graph: &Path, alpha: &Path) -> Result<Self> {
        let nodes = parse(model, &read_text(graph)?).map_err(|error| error.in_file(graph.display()))?;
        let vectors = alpha.is_file().then(|| AlphaVectorSet::read(model, alpha)).transpose()?;
        let paired =
            |set: &AlphaVectorSet| nodes.iter().map(|node| node.action).eq((0..set.len()).map(|at| set.action(at)));
        if !vectors.as_ref().is_none_or(paired) {
            let message = format!("its nodes do not match the vectors of {}", alpha.display());
            return Err(Error::new(message).with_help("use the files of one run").in_file(graph.display()));
        }
        Ok(Self { nodes, vectors })
    }

    /// Whether the links lead back into this layer: then each vector is its own backup, to the solver's precision.
    fn is_closed(&self, model: &Model) -> bool {
        const PRECISION: f64 = 1e-4;
        let Some(vectors) = &self.vectors else { return true };
        let belief = model.start();
        let outcomes: Vec<_> = model.actions().iter().map(|action| model.successors(belief, action)).collect();
        let backup = |node: &Node| {
            let mut future = Exact::ZERO;
            for (observation, chance, next) in &outcomes[node.action.position()] {
                let successor = node.successors[observation.position()].filter(|at| *at < vectors.len())?;
                future += chance * vectors.dot(successor, next);
            }
            Some(model.mean_gain(belief, node.action) + future * model.exact_discount())
        };
        self.nodes.iter().enumerate().all(|(position, node)| {
            let own = to_float(&vectors.dot(position, belief));
            backup(node).is_some_and(|backup| (to_float(&backup) - own).abs() <= PRECISION * own.abs().max(1.0))
        })
    }
}

/// Each line is a node's number, its action, and its successor for each observation.
fn parse(model: &Model, text: &str) -> Result<Vec<Node>> {
    let node = |(position, (number, line))| parse_node(model, line, position).map_err(|error| error.at_line(number));
    let nodes: Vec<Node> = content_lines(text).enumerate().map(node).collect::<Result<_>>()?;
    if nodes.is_empty() { Err(Error::new("the graph has no nodes")) } else { Ok(nodes) }
}

fn parse_node(model: &Model, line: &str, position: usize) -> Result<Node> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let observations = model.observations().count();
    if words.len() != observations + 2 {
        let help = format!("give its number, its action and a successor for each of {observations} observations");
        return Err(Error::new(format!("a node has {} fields, not {}", words.len(), observations + 2)).with_help(help));
    }
    if words[0].parse() != Ok(position) {
        return Err(Error::new(format!("`{}` stands where node {position} should", excerpt(words[0]))));
    }
    let successor = |word: &&str| match *word {
        "-" | "X" | "x" | "-2" => Ok(None),
        _ => word.parse().map(Some).map_err(|_| Error::new(format!("`{}` is not a node", excerpt(word)))),
    };
    let action = model.actions().at_or_named(words[1]);
    Ok(Node { action: action?, successors: words[2..].iter().map(successor).collect::<Result<_>>()? })
}
