//! Macro definitions. A body is stored with its parameters numbered and with `#` and `##` turned into flags.

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::predefined::{self, Dynamic, Predefined};
use crate::names::{Names, Symbol};
use crate::session::Stop;
use crate::source::Location;
use crate::token::{Kind, Token, parenthesized_length};

pub enum Definition<'a> {
    Macro(Macro<'a>),
    Dynamic(Dynamic),
}

pub struct Macro<'a> {
    /// `NONE` if it is predefined.
    pub location: Location,
    /// `None` for an object-like macro. The variadic parameter counts as one.
    pub parameter_count: Option<usize>,
    pub is_variadic: bool,
    pub body: &'a [Token],
}

impl Macro<'_> {
    fn is_same_as(&self, other: &Self, names: &Names) -> bool {
        let essence = |token: &Token| match token.kind {
            Kind::Parameter | Kind::IfVariadic => (token.kind, token.flags, token.number(), ""),
            _ => (token.kind, token.flags, 0, token.text(names)),
        };
        (self.parameter_count, self.is_variadic) == (other.parameter_count, other.is_variadic)
            && self.body.iter().map(essence).eq(other.body.iter().map(essence))
    }
}

/// What a name means to the preprocessor.
#[derive(Clone, Copy, Default)]
pub struct Binding<'a> {
    definition: Option<&'a Definition<'a>>,
    /// False until the name is first met, which is when a predefined macro gets its definition.
    is_settled: bool,
    pub is_expanding: bool,
}

#[derive(Default)]
struct Parameters {
    numbers: FxHashMap<Symbol, usize>,
    is_variadic: bool,
}

/// What is wrong with a definition, and where.
type Mistake = (Location, &'static str);

impl<'a> Preprocessor<'_, 'a> {
    #[inline]
    pub(super) fn definition(&mut self, name: Symbol) -> Option<&'a Definition<'a>> {
        let binding = self.bindings[name];
        if binding.is_settled { binding.definition } else { self.settle(name) }
    }

    pub(super) fn bind(&mut self, name: Symbol, definition: Option<&'a Definition<'a>>) {
        let binding = &mut self.bindings[name];
        (binding.definition, binding.is_settled) = (definition, true);
    }

    fn settle(&mut self, name: Symbol) -> Option<&'a Definition<'a>> {
        let predefined = predefined::find(self.session.names.text(name), self.session.options, self.session.arena);
        let definition = predefined.filter(|_| self.is_source).map(|predefined| {
            let (text, is_function_like) = match predefined {
                Predefined::Dynamic(dynamic) => return Definition::Dynamic(dynamic),
                Predefined::Object(text) => (text, false),
                Predefined::Function(text) => (text, true),
            };
            let tokens = self.tokens_of(text);
            Definition::Macro(self.parse_macro(Location::NONE, &tokens, is_function_like).expect("it is well formed"))
        });
        let definition = definition.map(|definition| &*self.session.arena.alloc(definition));
        self.bind(name, definition);
        definition
    }

    /// Reads a line that should hold only a macro's name.
    pub(super) fn macro_operand(&mut self, directive: Token) -> Result<Option<Symbol>, Stop> {
        let line = self.rest_of_line()?;
        let name = self.macro_name(directive, &line);
        if name.is_some() {
            self.warn_of_extra_tokens(directive, &line[1..]);
        }
        Ok(name.map(|name| name.symbol))
    }

    fn macro_name(&mut self, directive: Token, line: &[Token]) -> Option<Token> {
        let name =
            line.first().copied().filter(|&name| name.kind == Kind::Name && self.session.text(name) != "defined");
        if name.is_none() {
            self.error(line.first().unwrap_or(&directive).location, "expected a macro name");
        }
        name
    }

    pub(super) fn define(&mut self, directive: Token) -> Result<(), Stop> {
        let line = self.rest_of_line()?;
        line.iter().try_for_each(|token| self.count_token(token.location))?;
        let Some(name) = self.macro_name(directive, &line) else { return Ok(()) };
        let is_function_like = line.get(1).is_some_and(|next| next.kind == Kind::LeftParenthesis && next.flags == 0);
        match self.parse_macro(name.location, &line[1..], is_function_like) {
            Err((location, text)) => self.error(location, text),
            Ok(new) => {
                if let Some(Definition::Macro(old)) = self.bindings[name.symbol].definition
                    && old.location != Location::NONE
                    && !old.is_same_as(&new, &self.session.names)
                {
                    let text = format!("macro '{}' is redefined", self.session.text(name));
                    self.session.diagnostics.warning(name.location, text);
                    self.session.diagnostics.note(old.location, "the previous definition is here");
                }
                self.bind(name.symbol, Some(self.session.arena.alloc(Definition::Macro(new))));
            }
        }
        Ok(())
    }

    /// Parses what follows a macro's name.
    fn parse_macro(
        &mut self,
        location: Location,
        mut tokens: &[Token],
        is_function_like: bool,
    ) -> Result<Macro<'a>, Mistake> {
        let parameters = is_function_like.then(|| self.parse_parameters(&mut tokens)).transpose()?;
        let mut body = Vec::with_capacity(tokens.len());
        self.parse_body(tokens, parameters.as_ref(), true, &mut body)?;
        if let Some(first) = body.first_mut() {
            first.flags &= !Token::SPACED;
        }
        Ok(Macro {
            location,
            parameter_count: parameters.as_ref().map(|parameters| parameters.numbers.len()),
            is_variadic: parameters.is_some_and(|parameters| parameters.is_variadic),
            body: self.session.arena.alloc_slice_copy(&body),
        })
    }

    fn parse_parameters(&mut self, tokens: &mut &[Token]) -> Result<Parameters, Mistake> {
        let opening = tokens[0].location;
        *tokens = &tokens[1..];
        let mut next = || tokens.split_off_first().copied().ok_or((opening, "the parameter list is not closed"));
        let mut parameters = Parameters::default();
        loop {
            let token = next()?;
            let name = match token.kind {
                Kind::RightParenthesis if parameters.numbers.is_empty() => return Ok(parameters),
                Kind::Name => token.symbol,
                Kind::Ellipsis => self.session.names.intern("__VA_ARGS__"),
                _ => return Err((token.location, "expected a parameter name")),
            };
            if parameters.numbers.insert(name, parameters.numbers.len()).is_some() {
                return Err((token.location, "the macro has two parameters with this name"));
            }
            let mut after = next()?;
            parameters.is_variadic = token.kind == Kind::Ellipsis;
            if after.kind == Kind::Ellipsis && !parameters.is_variadic {
                parameters.is_variadic = true;
                after = next()?;
            }
            match after.kind {
                Kind::RightParenthesis => return Ok(parameters),
                Kind::Comma if !parameters.is_variadic => {}
                _ => return Err((after.location, "expected ')' to end the macro's parameters")),
            }
        }
    }

    fn parse_body(
        &self,
        mut tokens: &[Token],
        parameters: Option<&Parameters>,
        is_outermost: bool,
        body: &mut Vec<Token>,
    ) -> Result<(), Mistake> {
        let takes_optional = is_outermost && parameters.is_some_and(|parameters| parameters.is_variadic);
        let mut previous: Option<usize> = None;
        while let Some(&(mut token)) = tokens.split_off_first() {
            if token.kind == Kind::HashHash {
                let left = previous.filter(|_| !tokens.is_empty());
                body[left.ok_or((token.location, "'##' needs an operand on each side"))?].flags |= Token::PASTED;
                continue;
            }
            let is_stringized = token.kind == Kind::Hash && parameters.is_some();
            if is_stringized {
                let operand = tokens.split_off_first().unwrap_or(&token);
                token = Token { flags: token.flags | Token::STRINGIZED, location: token.location, ..*operand };
            }
            let index = body.len();
            previous = Some(index);
            body.push(token);
            let parameters = parameters.filter(|_| token.kind == Kind::Name);
            if let Some(&number) = parameters.and_then(|parameters| parameters.numbers.get(&token.symbol)) {
                body[index] = token.numbered(Kind::Parameter, number);
            } else if takes_optional && self.session.text(token) == "__VA_OPT__" {
                let length = parenthesized_length(tokens).ok_or((token.location, "'__VA_OPT__' needs parentheses"))?;
                self.parse_body(&tokens[1..length - 1], parameters, false, body)?;
                tokens = &tokens[length..];
                body[index] = token.numbered(Kind::IfVariadic, body.len() - index - 1);
            } else if is_stringized {
                return Err((token.location, "'#' is not followed by a macro parameter"));
            }
        }
        Ok(())
    }
}
