//! Types as text, for messages and for the symbols of overloaded functions.
//!
//! A symbol is `name(parameter,parameter)result`, such as `fract(float4,global float4*)float4`. The symbols of the
//! built-in library are read back, so that no build has to parse its declarations.

use std::fmt::Write;

use ir::{ImageAccess, ImageKind, Space};

use super::overload::Signature;
use super::types::{Qualified, Qualifiers, Ty, Types};
use crate::Standard;
use crate::ast::BuiltinType;

const SPACES: [(Space, &str); 5] = [
    (Space::Private, "private"),
    (Space::Global, "global"),
    (Space::Local, "local"),
    (Space::Constant, "constant"),
    (Space::Generic, "generic"),
];

/// Pointers and arrays nested deeper than this are spelt with an ellipsis.
const DEPTH: usize = 32;

pub fn space_name(space: Space) -> &'static str {
    SPACES[space as usize].1
}

fn image_name(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::Image1d => "image1d_t",
        ImageKind::Image1dBuffer => "image1d_buffer_t",
        ImageKind::Image1dArray => "image1d_array_t",
        ImageKind::Image2d => "image2d_t",
        ImageKind::Image2dArray => "image2d_array_t",
        ImageKind::Image2dDepth => "image2d_depth_t",
        ImageKind::Image2dArrayDepth => "image2d_array_depth_t",
        ImageKind::Image3d => "image3d_t",
    }
}

fn qualifier_words(qualifiers: Qualifiers) -> impl Iterator<Item = &'static str> {
    let space = qualifiers.space.map(space_name);
    [space, qualifiers.is_const.then_some("const"), qualifiers.is_volatile.then_some("volatile")].into_iter().flatten()
}

impl Types<'_> {
    pub fn spell(&self, ty: Ty) -> String {
        let mut text = String::new();
        self.write(&mut text, ty.into(), DEPTH);
        text
    }

    fn write(&self, text: &mut String, Qualified { ty, qualifiers }: Qualified, depth: usize) {
        if depth == 0 {
            return text.push_str("...");
        }
        if let Some(pointee) = self.pointee(ty) {
            self.write(text, pointee, depth - 1);
            text.push('*');
            return text.extend(qualifier_words(qualifiers).flat_map(|word| [" ", word]));
        }
        if self.array(ty).is_some() {
            let arrays = std::iter::successors(self.array(ty), |array| self.array(array.element)).take(depth);
            let arrays: Vec<_> = arrays.collect();
            self.write(text, Qualified { ty: arrays[arrays.len() - 1].element, qualifiers }, depth - arrays.len());
            let lengths = arrays.iter().map(|array| array.length.map(|length| length.to_string()).unwrap_or_default());
            return text.extend(lengths.map(|length| format!("[{length}]")));
        }
        text.extend(qualifier_words(qualifiers).flat_map(|word| [word, " "]));
        let _ = match ty {
            Ty::Number(number) => write!(text, "{number}"),
            Ty::Record(id) => write!(text, "{}", self.records[id]),
            Ty::Atomic(element) => write!(text, "atomic_{}", element.name()),
            Ty::Image(kind, ImageAccess::ReadOnly) => write!(text, "read_only {}", image_name(kind)),
            Ty::Image(kind, ImageAccess::WriteOnly) => write!(text, "write_only {}", image_name(kind)),
            Ty::Image(kind, ImageAccess::ReadWrite) => write!(text, "read_write {}", image_name(kind)),
            Ty::Sampler => write!(text, "sampler_t"),
            Ty::Event => write!(text, "event_t"),
            Ty::Void | Ty::Pointer(_) | Ty::Array(_) => write!(text, "void"),
        };
    }

    pub fn spell_list(&self, types: impl IntoIterator<Item = Ty>) -> String {
        types.into_iter().map(|ty| self.spell(ty)).collect::<Vec<_>>().join(", ")
    }

    pub fn symbol(&self, name: &str, signature: &Signature) -> String {
        let mut text = format!("{name}(");
        for (index, &parameter) in signature.parameters.iter().enumerate() {
            text.extend((index > 0).then_some(','));
            self.write(&mut text, parameter.into(), DEPTH);
        }
        text.push(')');
        self.write(&mut text, signature.result.into(), DEPTH);
        text
    }

    /// `None` if the symbol has a type that programs cannot name, or a pointer to a pointer.
    pub fn read_symbol(&mut self, symbol: &str) -> Option<Signature> {
        let (parameters, result) = symbol.split_once('(')?.1.split_once(')')?;
        let parameters = parameters.split_terminator(',').map(|text| self.read(text)).collect::<Option<_>>()?;
        Some(Signature { parameters, result: self.read(result)? })
    }

    fn read(&mut self, text: &str) -> Option<Ty> {
        let pointee = text.strip_suffix('*');
        let mut words = pointee.unwrap_or(text).rsplit(' ');
        let mut ty = match words.next()? {
            "void" => Ty::Void,
            "bool" => Ty::BOOL,
            name => BuiltinType::named(name, Standard::Cl30)?.into(),
        };
        let mut qualifiers = Qualifiers::default();
        for word in words {
            match (word, &mut ty) {
                ("const", _) => qualifiers.is_const = true,
                ("volatile", _) => qualifiers.is_volatile = true,
                ("read_only", _) => {}
                ("write_only", Ty::Image(_, access)) => *access = ImageAccess::WriteOnly,
                ("read_write", Ty::Image(_, access)) => *access = ImageAccess::ReadWrite,
                _ => qualifiers.space = Some(SPACES.iter().find(|(_, name)| *name == word)?.0),
            }
        }
        Some(if pointee.is_some() { self.pointer_to(Qualified { ty, qualifiers }) } else { ty })
    }
}
