//! Cassandra's `.pomdp` format.

mod header;
mod lexer;
mod preamble;
mod tables;
mod write;

use header::Header;
use lexer::Setting::{Start, StartExclude, StartInclude};
use lexer::{Keyword, Lexer};
use preamble::Preamble;
use tables::Statements;

use crate::error::{Error, Result};
use crate::model::{Model, RowRule};

pub(super) fn read(text: &str, strict: bool) -> Result<Model> {
    let header = Header::find(text)?;
    let rule = || RowRule::for_file(strict, header.extras.is_export);
    let mut lexer = Lexer::new(text);
    let mut preamble = Preamble::default();
    let mut statements: Option<Statements> = None;
    while let Some(keyword) = lexer.keyword().map_err(|error| lexer.locate(error))? {
        let mut read_statement = || match (keyword, &mut statements) {
            (Keyword::Table(table), Some(statements)) => statements.read(table, &mut lexer, &preamble),
            (Keyword::Table(table), empty) => {
                empty.insert(Statements::new(&mut preamble, rule())?).read(table, &mut lexer, &preamble)
            }
            (Keyword::Setting(Start | StartInclude | StartExclude), Some(Statements { reset: Some(_), .. })) => {
                Err(Error::new("`start` comes after a `reset` that copies it").with_help("move it before the tables"))
            }
            (Keyword::Setting(setting), statements) => preamble.read(setting, &mut lexer, statements.is_some()),
        };
        read_statement().map_err(|error| lexer.locate(error))?;
    }
    let statements = statements.map_or_else(|| Statements::new(&mut preamble, rule()), Ok)?;
    let (mut tables, rule) = statements.finish(&preamble, &lexer)?;
    header.rename(&mut tables)?;
    let model = header.extras.apply(tables, rule).map_err(|error| error.at_line(header.line))?;
    let Some((discount, place)) = preamble.discount else { return Ok(model.without_stated_discount()) };
    model.with_discount(discount).map_err(|error| error.at_line(lexer.line(place)))
}
