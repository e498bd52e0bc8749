//! The variables of a POMDPX file, and how they flatten into states, actions and observations.
//!
//! Fully observed variables come first, and the last variable changes fastest. An observation is the fully observed
//! part of the state reached, followed by the observation variables.

use std::rc::Rc;

use itertools::iproduct;

use crate::error::{Error, Result, excerpt};
use crate::formats::layers::{Axis, Role};
use crate::formats::xml::Element;
use crate::model::{Action, Index, Names, Observation, State, limits};

pub(super) const MAX_VARIABLES: usize = 64;

/// The most bytes in one list of combined names. Long value names would otherwise multiply into gigabytes.
const MAX_TEXT: usize = 128 << 20;

/// A name that tables can mention. A state variable has two: for this step and the next.
pub(super) struct Variable {
    pub name: String,
    pub axis: Axis,
    pub values: Rc<Names<State>>,
    is_visible: bool,
}

impl Variable {
    /// The position of the value called `word`.
    pub fn position(&self, word: &str) -> Result<u32> {
        let unknown = || Error::unknown_name(&format!("`{}` value", excerpt(&self.name)), word, self.values.names());
        self.values.named(word).map(|value| value.position() as u32).ok_or_else(unknown)
    }
}

/// In flattening order within each role.
pub(super) struct Variables(Vec<Variable>);

impl Variables {
    pub fn read(section: &Element) -> Result<Self> {
        let declarations = section.children_among(&["StateVar", "ObsVar", "ActionVar", "RewardVar"])?;
        if declarations.len() > MAX_VARIABLES {
            return Err(section.error(format!("the file is past the limit of {MAX_VARIABLES} variables")));
        }
        check_sizes(declarations).map_err(|error| error.at_line(section.line))?;
        let mut variables = Self(Vec::new());
        for declaration in declarations.iter().filter(|declaration| !declaration.is("RewardVar")) {
            variables.declare(declaration).map_err(|error| error.at_line(declaration.line))?;
        }
        for (role, element) in [(Role::State, "StateVar"), (Role::Action, "ActionVar")] {
            if variables.of(role).next().is_none() {
                return Err(section.error(format!("<Variable> has no <{element}>")));
            }
        }
        variables.0.sort_by_key(|variable| !variable.is_visible);
        let mut strides = [1; 4];
        for Variable { axis, .. } in variables.0.iter_mut().rev() {
            axis.stride = strides[axis.role as usize];
            strides[axis.role as usize] *= axis.size;
        }
        Ok(variables)
    }

    fn declare(&mut self, declaration: &Element) -> Result<()> {
        let (letter, names): (_, &[_]) = match () {
            () if declaration.is("StateVar") => ('s', &[("vnamePrev", Role::State), ("vnameCurr", Role::Next)]),
            () if declaration.is("ObsVar") => ('o', &[("vname", Role::Observation)]),
            () => ('a', &[("vname", Role::Action)]),
        };
        let known = ["vname", "vnamePrev", "vnameCurr", "fullyObs"];
        let is_known = |key: &str| known.iter().any(|name| name.eq_ignore_ascii_case(key));
        if let Some((stray, _)) = declaration.attributes.iter().find(|(key, _)| !is_known(key)) {
            return Err(Error::unknown_name("attribute", stray, known));
        }
        let is_visible = is_visible(declaration)?;
        let values = Rc::new(read_values(declaration, letter)?);
        for (attribute, role) in names {
            let name = declaration.required_attribute(attribute)?.to_owned();
            if self.0.iter().any(|variable| variable.name == name) {
                return Err(Error::new(format!("two variables are named `{}`", excerpt(&name))));
            }
            let axis = Axis::whole(*role, values.count());
            self.0.push(Variable { name, axis, values: values.clone(), is_visible });
        }
        Ok(())
    }

    pub fn of(&self, role: Role) -> impl Iterator<Item = &Variable> + Clone {
        self.0.iter().filter(move |variable| variable.axis.role == role)
    }

    fn visible(&self) -> impl Iterator<Item = &Variable> + Clone {
        self.of(Role::State).filter(|variable| variable.is_visible)
    }

    /// The variables that make up an observation.
    fn seen(&self) -> impl Iterator<Item = &Variable> + Clone {
        self.visible().chain(self.of(Role::Observation))
    }

    /// How many values the variables of `role` take together.
    pub fn count(&self, role: Role) -> u32 {
        product(self.of(role)) as u32
    }

    /// Gives the first of the observations that show the fully observed part of a state.
    pub fn first_observation(&self) -> impl Fn(u32) -> u32 {
        let hidden = self.visible().last().map_or(u32::MAX, |last| last.axis.stride);
        let readings = self.count(Role::Observation);
        move |state| state / hidden * readings
    }

    /// The most memory that the flat model's names take. Longer ones are refused before they are made.
    pub fn name_bytes(&self) -> usize {
        fn bytes<'a>(variables: impl Iterator<Item = &'a Variable> + Clone) -> usize {
            // While the last variable is joined on, the shorter names are still held.
            product(variables.clone()) * limits::BYTES_PER_ENTRY + 2 * text_bytes(variables).min(MAX_TEXT)
        }
        bytes(self.of(Role::State)) + bytes(self.of(Role::Action)) + bytes(self.seen()) + bytes(self.visible())
    }

    pub fn find(&self, name: &str) -> Result<&Variable> {
        let unknown = || Error::unknown_name("variable", name, self.0.iter().map(|variable| variable.name.as_str()));
        self.0.iter().find(|variable| variable.name == name).ok_or_else(unknown)
    }

    /// The variables in the `<Parent>` of a `<CondProb>` or `<Func>`.
    pub fn parents(&self, function: &Element) -> Result<Vec<&Variable>> {
        function.children_among(&["Var", "Parent", "Parameter"])?;
        let Some(list) = function.child("Parent")?.filter(|list| !list.text.eq_ignore_ascii_case("null")) else {
            return Ok(Vec::new());
        };
        let mut parents: Vec<&Variable> = Vec::new();
        for name in list.text.split_ascii_whitespace() {
            if parents.iter().any(|parent| parent.name == name) {
                return Err(list.error(format!("the parent `{}` is given twice", excerpt(name))));
            }
            parents.push(self.find(name).map_err(|error| error.at_line(list.line))?);
        }
        Ok(parents)
    }

    pub fn states(&self) -> Result<Names<State>> {
        joint_names(self.of(Role::State)).and_then(Names::new)
    }

    pub fn actions(&self) -> Result<Names<Action>> {
        joint_names(self.of(Role::Action)).and_then(Names::new)
    }

    pub fn observations(&self) -> Result<Names<Observation>> {
        let names = joint_names(self.seen())?;
        Names::new(if names.is_empty() { vec!["none".to_owned()] } else { names })
    }

    pub fn visible_values(&self) -> Result<Vec<String>> {
        joint_names(self.visible())
    }
}

fn product<'a>(variables: impl Iterator<Item = &'a Variable>) -> usize {
    variables.fold(1, |count, variable| count.saturating_mul(variable.values.count()))
}

fn is_visible(declaration: &Element) -> Result<bool> {
    match declaration.attribute("fullyObs").map(str::to_ascii_lowercase).as_deref() {
        Some("true" | "1") => Ok(declaration.is("StateVar")),
        Some("false" | "0") | None => Ok(false),
        Some(other) => Err(Error::unknown_name("`fullyObs` value", other, ["true", "false"]).at_line(declaration.line)),
    }
}

/// Refuses a flat model that is too large, by its whole size and before any name is made.
fn check_sizes(declarations: &[Element]) -> Result<()> {
    let (mut states, mut actions, mut observations) = (1usize, 1usize, 1usize);
    for declaration in declarations.iter().filter(|declaration| !declaration.is("RewardVar")) {
        let (count, is_seen) = (values_of(declaration)?.1, declaration.is("ObsVar") || is_visible(declaration)?);
        limits::check_count("value", count).map_err(|error| error.at_line(declaration.line))?;
        let times = |size: usize, applies| if applies { size.saturating_mul(count) } else { size };
        states = times(states, declaration.is("StateVar"));
        actions = times(actions, declaration.is("ActionVar"));
        observations = times(observations, is_seen);
    }
    limits::check_count(State::KIND, states)?;
    limits::check_count(Action::KIND, actions)?;
    limits::check_count(Observation::KIND, observations)?;
    limits::count_rows(states, actions).map(drop)
}

/// The names of a variable's values, if it lists them, and their number.
fn values_of(declaration: &Element) -> Result<(Option<&str>, usize)> {
    match declaration.children_among(&["ValueEnum", "NumValues"])? {
        [list] if list.is("ValueEnum") => Ok((Some(&list.text), list.text.split_ascii_whitespace().count())),
        [number] => {
            let text = &number.text;
            let refuse = |_| number.error(format!("`{}` is not a number of values", excerpt(text)));
            text.parse().map(|count| (None, count)).map_err(refuse)
        }
        _ => Err(declaration.error("a variable needs one <ValueEnum> or <NumValues>")),
    }
}

fn read_values(declaration: &Element, letter: char) -> Result<Names<State>> {
    Names::new(match values_of(declaration)? {
        (Some(list), _) => list.split_ascii_whitespace().map(String::from).collect(),
        (None, count) => (0..count).map(|position| format!("{letter}{position}")).collect(),
    })
}

/// A bound on the bytes of the values in all the combined names.
fn text_bytes<'a>(variables: impl Iterator<Item = &'a Variable> + Clone) -> usize {
    let longest: usize = variables.clone().filter_map(|variable| variable.values.names().map(str::len).max()).sum();
    longest.saturating_mul(product(variables))
}

/// A name for each combination of values, joined by a mark that none of them contains. None for no variables.
fn joint_names<'a>(mut variables: impl Iterator<Item = &'a Variable> + Clone) -> Result<Vec<String>> {
    let values = || variables.clone().flat_map(|variable| variable.values.names());
    let mark = ["-", "_", "."].into_iter().find(|mark| !values().any(|value| value.contains(mark))).unwrap_or(" ");
    if text_bytes(variables.clone()) > MAX_TEXT {
        let limit = MAX_TEXT >> 20;
        return Err(Error::new(format!("the names of the combined values are past the limit of {limit} MiB")));
    }
    let first = variables.next().map_or_else(Vec::new, |first| first.values.names().map(String::from).collect());
    Ok(variables.fold(first, |names, variable| {
        iproduct!(&names, variable.values.names()).map(|(name, value)| [name, mark, value].concat()).collect()
    }))
}
