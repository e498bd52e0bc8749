//! Numbers, in both directions.

use evpo::{Number, Rational, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyString};
use pyo3::{IntoPyObjectExt, intern};

use crate::arrays::refuse_masked;
use crate::errors::OrRaise;

/// Python's limit on the digits that it prints is never below 640, which is more than this many bits.
const ALWAYS_PRINTABLE_BITS: u64 = 2000;

/// Becomes a `Fraction` that prints however long it is.
pub struct Fraction(pub Rational);

impl<'py> IntoPyObject<'py> for Fraction {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if self.0.numer().bits().max(self.0.denom().bits()) <= ALWAYS_PRINTABLE_BITS {
            return self.0.into_bound_py_any(py);
        }
        py.import("evpo._long_fraction")?.getattr("LongFraction")?.call1(self.0.into_raw())
    }
}

/// Two exact bounds on a value that a limit left unfinished.
#[pyclass(frozen, eq, module = "evpo")]
#[derive(PartialEq)]
pub struct Enclosure(Value);

#[pymethods]
impl Enclosure {
    /// A bound that the value is never below.
    #[getter]
    fn lower(&self) -> Fraction {
        Fraction(self.0.lower())
    }

    /// A bound that the value is never above.
    #[getter]
    fn upper(&self) -> Fraction {
        Fraction(self.0.upper())
    }

    fn __contains__(&self, number: &Bound<PyAny>) -> PyResult<bool> {
        Ok(self.0.contains(&Given::read("number", number)?.fraction()?))
    }

    fn __repr__(&self) -> String {
        format!("Enclosure{}", self.0.short_text())
    }
}

/// Becomes a `Fraction` or an `Enclosure`.
#[derive(Clone)]
pub struct Figure(pub Value);

impl<'py> IntoPyObject<'py> for Figure {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0.exact() {
            Some(exact) => Fraction(exact).into_pyobject(py),
            None => Enclosure(self.0).into_bound_py_any(py),
        }
    }
}

impl From<&Value> for Figure {
    fn from(value: &Value) -> Self {
        Self(value.clone())
    }
}

/// A number in the form that the user gave it, so that the library can tell a float from an exact fraction.
pub enum Given {
    Float(f64),
    Integer(i64),
    Exact(Rational),
    /// For NumPy's floats, this is the shortest decimal in their own precision.
    Text(String),
}

impl Given {
    /// `name` is the argument that holds the number.
    pub fn read(name: &str, number: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(float) = number.cast::<PyFloat>() {
            return Ok(Self::Float(float.value()));
        }
        if number.is_instance_of::<PyInt>()
            && let Ok(integer) = number.extract()
        {
            return Ok(Self::Integer(integer));
        }
        if !number.is_instance_of::<PyString>() {
            // Python refuses to spell a very long integer.
            if number.hasattr(intern!(number.py(), "denominator"))? {
                return number.extract().map(Self::Exact);
            }
            refuse_masked(name, number)?;
        }
        Ok(Self::Text(number.str()?.to_cow()?.into_owned()))
    }

    pub fn number(&self) -> &dyn Number {
        match self {
            Self::Float(float) => float,
            Self::Integer(integer) => integer,
            Self::Exact(exact) => exact,
            Self::Text(text) => text,
        }
    }

    pub fn boxed(self) -> Box<dyn Number> {
        match self {
            Self::Float(float) => Box::new(float),
            Self::Integer(integer) => Box::new(integer),
            Self::Exact(exact) => Box::new(exact),
            Self::Text(text) => Box::new(text),
        }
    }

    /// The fraction that it spells. One that is given as a fraction may be of any length.
    pub fn fraction(self) -> PyResult<Rational> {
        if let Self::Exact(exact) = self { Ok(exact) } else { self.number().fraction().or_raise() }
    }

    pub fn text(self) -> String {
        match self {
            Self::Float(float) => format!("{float:?}"),
            Self::Integer(integer) => integer.to_string(),
            Self::Exact(exact) => exact.to_string(),
            Self::Text(text) => text,
        }
    }
}

/// A count, which may be written as a whole float such as `1e8`.
pub struct Whole<T>(pub T);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Whole<T> {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let mut count = given.to_owned();
        if let Some(is_integer) = given.getattr_opt("is_integer")? {
            if !is_integer.call0()?.is_truthy()? {
                return Err(PyTypeError::new_err(format!("{count} is not a whole number")));
            }
            count = given.py().get_type::<PyInt>().call1((count,))?;
        }
        count.extract().map(Self).map_err(Into::into)
    }
}
