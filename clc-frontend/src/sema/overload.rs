//! The functions that share a name, and the choice among them.
//!
//! The choice follows clang's rules for `overloadable` functions, which are those of C++: the best function is at least
//! as good as every other in each argument, and better in one.

use cranelift_entity::entity_impl;
use ir::Func;
use smallvec::SmallVec;

use super::number::Element;
use super::operand::Operand;
use super::scope::Binding;
use super::types::{Ty, encloses};
use super::{Checked, Sema};
use crate::ast::{Location, Name};
use crate::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SetId(u32);
entity_impl!(SetId, "set");

#[derive(Clone, PartialEq, Eq)]
pub struct Signature {
    pub parameters: SmallVec<[Ty; 4]>,
    pub result: Ty,
}

#[derive(Clone)]
struct Candidate<'a> {
    signature: Signature,
    /// Of a function in the library.
    symbol: Option<&'a str>,
    /// `None` for a library function that has not been called yet.
    function: Option<Func>,
}

pub struct OverloadSet<'a> {
    name: &'a str,
    candidates: Vec<Candidate<'a>>,
    /// False if the set has just one function, which is not overloadable.
    is_overloaded: bool,
    /// The library's functions of this name, which the program's join, as in clang.
    library: Option<SetId>,
}

/// How well an argument suits a parameter, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    AddsQualifiers,
    BecomesGeneric,
    BecomesGenericAndAddsQualifiers,
    Promotion,
    Conversion,
    Widening,
    /// Conversions between pointers that C only warns of.
    DiscardsQualifiers,
    IncompatiblePointer,
}

/// A candidate that accepts the arguments.
struct Viable {
    set: SetId,
    index: usize,
    ranks: SmallVec<[Rank; 8]>,
}

impl Viable {
    fn is_dubious(&self) -> bool {
        self.ranks.contains(&Rank::IncompatiblePointer)
    }

    fn beats(&self, other: &Self) -> bool {
        if self.is_dubious() != other.is_dubious() {
            return other.is_dubious();
        }
        // On a tie the program's function, whose set is the later, hides the library's.
        self.ranks.iter().zip(&other.ranks).all(|(mine, theirs)| mine <= theirs)
            && (self.ranks != other.ranks || self.set.as_u32() > other.set.as_u32())
    }
}

impl<'a> Sema<'a> {
    /// The library's functions of a name, read when first asked for.
    pub fn library_set(&mut self, name: &'a str) -> Option<SetId> {
        if let Some(&set) = self.library_sets.get(name) {
            return set;
        }
        let is_hidden = name.starts_with("__") && !self.options.library_mode;
        let mut candidates = if is_hidden { Vec::new() } else { self.library_candidates(name) };
        if !candidates.is_empty() && self.options.unsafe_math {
            for relaxed in self.library_candidates(&format!("__relaxed_{name}")) {
                if let Some(strict) = candidates.iter_mut().find(|strict| strict.signature == relaxed.signature) {
                    *strict = relaxed;
                }
            }
        }
        let set = OverloadSet { name, candidates, is_overloaded: true, library: None };
        let set = (!set.candidates.is_empty()).then(|| self.overload_sets.push(set));
        self.library_sets.insert(name, set);
        set
    }

    fn library_candidates(&mut self, name: &str) -> Vec<Candidate<'a>> {
        let read = |symbol| {
            Some(Candidate { signature: self.types.read_symbol(symbol)?, symbol: Some(symbol), function: None })
        };
        self.library.overloads(name).into_iter().filter_map(read).collect()
    }

    /// The library's symbol for a function that the program declares too.
    pub fn library_symbol(&mut self, name: &'a str, signature: &Signature) -> Option<&'a str> {
        let set = self.library_set(name)?;
        self.overload_sets[set].candidates.iter().find(|candidate| candidate.signature == *signature)?.symbol
    }

    /// The function that a declaration means, and whether this is its first.
    pub fn declare_overload(
        &mut self,
        name: Name,
        signature: Signature,
        is_overloadable: bool,
    ) -> Checked<(Func, bool)> {
        let text = self.text(name.symbol);
        let set = match self.linked.get(&name.symbol) {
            Some(&Binding::Functions(set)) => set,
            Some(_) => return self.conflict(name.location, "a variable is already named", name.symbol, Location::NONE),
            None => {
                let library = self.library_set(text);
                self.overload_sets.push(OverloadSet {
                    name: text,
                    candidates: Vec::new(),
                    is_overloaded: false,
                    library,
                })
            }
        };
        self.declare_linked(name, Binding::Functions(set))?;
        let clashes = |candidate: &&Candidate<'_>| {
            let is_plain = || candidate.function.is_some_and(|function| !self.functions[function].is_overloadable);
            candidate.signature.parameters == signature.parameters || (!is_overloadable && is_plain())
        };
        if let Some(&Candidate { function: Some(function), .. }) =
            self.overload_sets[set].candidates.iter().find(clashes)
        {
            if self.functions[function].signature != signature {
                return self.conflict(
                    name.location,
                    "conflicting types for",
                    name.symbol,
                    self.functions[function].location,
                );
            }
            return Ok((function, false));
        }
        if self.overload_sets[set].candidates.len() >= limits::OVERLOADS {
            return self.error(name.location, format!("'{text}' has more than {} overloads", limits::OVERLOADS));
        }
        // The mark keeps the library's own calls away from a function that the program defines anew.
        let symbol = match is_overloadable {
            true if self.options.library_mode => self.types.symbol(text, &signature),
            true => self.types.symbol(&format!("{text}.user"), &signature),
            false => text.to_owned(),
        };
        let function = self.add_function(symbol, signature.clone(), name.location);
        self.functions[function].name = Some(name.symbol);
        self.functions[function].is_overloadable = is_overloadable;
        let set = &mut self.overload_sets[set];
        set.is_overloaded |= is_overloadable;
        set.candidates.push(Candidate { signature, symbol: None, function: Some(function) });
        Ok((function, true))
    }

    /// Chooses the function to call, and tells whether it is the library's.
    pub fn resolve(&mut self, id: SetId, arguments: &[Operand], location: Location) -> Checked<(Func, bool)> {
        let set = &self.overload_sets[id];
        let is_exact = |candidate: &Candidate<'_>| {
            let parameters = &candidate.signature.parameters;
            parameters.len() == arguments.len()
                && parameters.iter().zip(arguments).all(|(&ty, argument)| ty == argument.ty)
        };
        let (id, index) = match set.candidates.iter().position(is_exact) {
            Some(index) => (id, index),
            None if !set.is_overloaded && set.library.is_none() => (id, 0),
            None => self.best_candidate(id, arguments, location)?,
        };
        let Candidate { symbol, function, ref signature } = self.overload_sets[id].candidates[index];
        let function = match function {
            Some(function) => function,
            None => self.add_function(symbol.unwrap_or_default().to_owned(), signature.clone(), location),
        };
        self.overload_sets[id].candidates[index].function = Some(function);
        Ok((function, symbol.is_some()))
    }

    fn best_candidate(&mut self, id: SetId, arguments: &[Operand], location: Location) -> Checked<(SetId, usize)> {
        let mut viable = Vec::new();
        for set in std::iter::once(id).chain(self.overload_sets[id].library) {
            for (index, candidate) in self.overload_sets[set].candidates.iter().enumerate() {
                let parameters = &candidate.signature.parameters;
                let in_library = candidate.symbol.is_some() || self.options.library_mode;
                let ranks =
                    arguments.iter().zip(parameters).map(|(&argument, &ty)| self.rank(argument, ty, in_library));
                if parameters.len() == arguments.len()
                    && let Some(ranks) = ranks.collect()
                {
                    viable.push(Viable { set, index, ranks });
                }
            }
        }
        let best = viable.iter().reduce(|best, other| if other.beats(best) { other } else { best });
        let rival = best.and_then(|best| viable.iter().find(|&other| !std::ptr::eq(other, best) && !best.beats(other)));
        if let (Some(best), None) = (best, rival) {
            return Ok((best.set, best.index));
        }
        if !self.overload_sets[id].is_overloaded {
            return Ok((id, 0));
        }
        let name = self.overload_sets[id].name;
        let call = format!("{name}({})", self.types.spell_list(arguments.iter().map(|argument| argument.ty)));
        let Some(rivals) = best.zip(rival) else {
            return self.error(location, format!("no matching function for the call '{call}'"));
        };
        let [first, second] = <[_; 2]>::from(rivals).map(|viable| {
            let parameters = &self.overload_sets[viable.set].candidates[viable.index].signature.parameters;
            format!("'{name}({})'", self.types.spell_list(parameters.iter().copied()))
        });
        self.error(location, format!("the call '{call}' is ambiguous: it could mean {first} or {second}"))
    }

    fn rank(&self, argument: Operand, parameter: Ty, in_library: bool) -> Option<Rank> {
        match (argument.ty, parameter) {
            (from, to) if from == to => Some(Rank::Exact),
            (Ty::Number(from), Ty::Number(to)) => match (from.element, to.element) {
                _ if from.is_vector() => None,
                _ if to.is_vector() => Some(Rank::Widening),
                (narrow, Element::Int) if narrow < Element::Int => Some(Rank::Promotion),
                (Element::Half, Element::Float) | (Element::Float, Element::Double) => Some(Rank::Promotion),
                _ => Some(Rank::Conversion),
            },
            (_, Ty::Pointer(_) | Ty::Event) if self.is_null_constant(argument) => Some(Rank::Conversion),
            (Ty::Pointer(_), Ty::BOOL) | (Ty::INT | Ty::UINT, Ty::Sampler) => Some(Rank::Conversion),
            (from, to) => {
                let (source, target) = self.pointees(from, to)?;
                let (had, wanted) = (source.qualifiers, target.qualifiers);
                if !(encloses(wanted.space, had.space) || in_library && target.accepts_in_library(source)) {
                    return None;
                }
                let is_compatible = self.types.are_compatible(source.ty, target.ty);
                Some(match (wanted.space == had.space, had.includes(wanted)) {
                    _ if !is_compatible && source.ty != Ty::Void && target.ty != Ty::Void => Rank::IncompatiblePointer,
                    _ if !wanted.includes(had) => Rank::DiscardsQualifiers,
                    (true, _) if !is_compatible => Rank::Conversion,
                    _ if !is_compatible => Rank::Widening,
                    (true, true) => Rank::Exact,
                    (true, false) => Rank::AddsQualifiers,
                    (false, true) => Rank::BecomesGeneric,
                    (false, false) => Rank::BecomesGenericAndAddsQualifiers,
                })
            }
        }
    }
}
