//! Declarations and definitions of functions.
//!
//! An aggregate parameter is the address of bytes that the callee copies. An aggregate result goes to a private address
//! that is a hidden first parameter.

use ir::{Func, Function, Inlining, Linkage, Space};

use super::attributes::Attributes;
use super::code::Code;
use super::declarator::{Declared, name_of};
use super::operand::Operand;
use super::overload::Signature;
use super::prune::{Mentions, clear_unreachable_blocks};
use super::scope::Binding;
use super::statement::Body;
use super::types::{Qualified, Qualifiers, Ty};
use super::{Checked, Reported, Sema};
use crate::ast::{self, Declarator, Derivation, FunctionDefinition, Location, Name, Specifiers, Storage};

pub struct FunctionInfo {
    pub signature: Signature,
    pub location: Location,
    /// `None` for a function of the library.
    pub name: Option<ast::Symbol>,
    pub is_overloadable: bool,
    pub is_kernel: bool,
    /// Whether every declaration is `inline` and none `extern`, so that other units cannot count on this definition.
    pub is_only_inline: bool,
    is_weak: bool,
    pub mentions: Mentions,
}

#[derive(Clone, Copy)]
pub struct Parameter<'t> {
    pub object: Qualified,
    pub syntax: &'t ast::Parameter<'t>,
}

impl Sema<'_> {
    pub fn add_function(&mut self, symbol: String, signature: Signature, location: Location) -> Func {
        let result = signature.result;
        let hidden = result.is_aggregate().then_some(result);
        let params = hidden.iter().chain(&signature.parameters).map(|ty| ty.ir()).collect();
        let mut function = Function::default();
        (function.name, function.params, function.span) = (symbol, params, self.sources.span(location));
        function.results.extend((hidden.is_none() && result != Ty::Void).then_some(result.ir()));
        let info = FunctionInfo {
            signature,
            location,
            name: None,
            is_overloadable: false,
            is_kernel: false,
            is_only_inline: true,
            is_weak: false,
            mentions: Mentions::default(),
        };
        self.functions.push(info);
        self.module.functions.push(function)
    }

    pub fn function_declaration<'t>(
        &mut self,
        name: Name,
        base: Declared,
        specifiers: &Specifiers<'t>,
        declarator: &Declarator<'t>,
    ) -> Checked<(Func, Vec<Parameter<'t>>)> {
        let Some((&Derivation::Function { location, parameters, is_variadic }, outer)) =
            declarator.derivations.split_last()
        else {
            return Err(Reported);
        };
        let result = self.derive(base, outer, name.location)?.object();
        let parameters = self.parameters(parameters)?;
        let is_static = specifiers.storage == Some(Storage::Static);
        let problem = match result.ty {
            _ if is_variadic => Some((location, "OpenCL C has no variadic functions")),
            _ if result.qualifiers.space.is_some() => Some((name.location, "a result cannot have an address space")),
            _ if self.text(name.symbol) == "main" => Some((name.location, "a function cannot be named 'main'")),
            _ if is_static && self.scopes.open_blocks() > 0 => {
                Some((name.location, "a function declared in a block cannot be 'static'"))
            }
            Ty::Array(_) => Some((name.location, "a function cannot return an array")),
            _ => None,
        };
        if let Some((location, problem)) = problem {
            return self.error(location, problem);
        }
        self.forbid_handle(result.ty, name.location, "a function cannot return")?;

        let attributes = Attributes::of(specifiers, declarator);
        let is_overloadable =
            self.has_attribute(attributes, "overloadable") || (self.options.library_mode && !is_static);
        let signature = Signature {
            parameters: parameters.iter().map(|parameter| parameter.object.ty).collect(),
            result: result.ty,
        };
        let (function, is_new) = self.declare_overload(name, signature, is_overloadable && !specifiers.is_kernel)?;
        if is_static && !is_new && self.module.functions[function].linkage != Linkage::Internal {
            return self.conflict(
                name.location,
                "conflicting linkage for",
                name.symbol,
                self.functions[function].location,
            );
        }
        self.merge_specifiers(function, specifiers, attributes);
        if self.functions[function].is_kernel {
            self.describe_kernel(function, name, &parameters, attributes);
        }
        Ok((function, parameters))
    }

    fn merge_specifiers(&mut self, function: Func, specifiers: &Specifiers<'_>, attributes: Attributes<'_>) {
        let (info, declaration) = (&mut self.functions[function], &mut self.module.functions[function]);
        info.is_kernel |= specifiers.is_kernel;
        info.is_weak |= specifiers.is_inline && !info.is_kernel;
        info.is_only_inline &= specifiers.is_inline && specifiers.storage.is_none();
        if specifiers.storage == Some(Storage::Static) {
            declaration.linkage = Linkage::Internal;
        }
        for attribute in attributes.iter() {
            match self.names.text(attribute.name.symbol) {
                "always_inline" => declaration.inlining = Inlining::Always,
                "noinline" => declaration.inlining = Inlining::Never,
                "weak" => info.is_weak = true,
                _ => {}
            }
        }
    }

    fn parameters<'t>(&mut self, list: &'t [ast::Parameter<'t>]) -> Checked<Vec<Parameter<'t>>> {
        let checked: Vec<_> =
            list.iter().map(|syntax| Ok(Parameter { object: self.parameter(syntax)?, syntax })).collect();
        let parameters = checked.into_iter().collect::<Checked<Vec<_>>>()?;
        match parameters.iter().find(|parameter| parameter.object.ty == Ty::Void) {
            None => Ok(parameters),
            Some(only) if list.len() == 1 && only.syntax.declarator.name.is_none() => Ok(Vec::new()),
            Some(void) => self.error(void.syntax.declarator.location, "a parameter cannot have type 'void'"),
        }
    }

    fn parameter(&mut self, &ast::Parameter { specifiers, declarator }: &ast::Parameter<'_>) -> Checked<Qualified> {
        self.forbid_storage(specifiers, "a parameter")?;
        let base = self.specified_type(specifiers)?;
        let mut declared = self.declared_type(base, specifiers, declarator)?;
        if let Some(array) = self.types.array(declared.ty) {
            declared = self.pointer_type(Declared { ty: array.element, ..declared }, declarator.location)?.into();
            if let Some(&Derivation::Array { qualifiers, location, .. }) = declarator.derivations.last() {
                declared = self.qualify(declared, qualifiers, location)?;
            }
        }
        let Qualified { ty, qualifiers } = declared.object();
        match qualifiers.space {
            None | Some(Space::Private) => {
                Ok(Qualified { ty, qualifiers: qualifiers.union(Qualifiers::in_space(Space::Private)) })
            }
            Some(_) => self.error(declarator.location, "a parameter cannot have an address space"),
        }
    }

    pub fn function_definition(&mut self, definition: &FunctionDefinition<'_>) {
        let Some(name) = name_of(definition.declarator) else { return };
        if self.define_function(name, definition).is_err() {
            self.poison(name);
        }
    }

    fn define_function(
        &mut self,
        name: Name,
        &FunctionDefinition { specifiers, declarator, body }: &FunctionDefinition<'_>,
    ) -> Checked<()> {
        if !matches!(specifiers.storage, None | Some(Storage::Static | Storage::Extern)) {
            return self.error(specifiers.location, "a function can only be 'static' or 'extern'");
        }
        let base = self.specified_type(specifiers)?;
        let (function, parameters) = self.function_declaration(name, base, specifiers, declarator)?;
        if self.module.functions[function].is_defined() {
            return self.conflict(name.location, "redefinition of", name.symbol, self.functions[function].location);
        }
        let result = self.functions[function].signature.result;
        if result != Ty::Void {
            self.complete_layout(result, name.location, "the result")?;
        }
        self.functions[function].location = name.location;
        let mut declaration = self.module.functions[function].without_body();
        declaration.span = self.sources.span(name.location);
        if self.functions[function].is_weak && declaration.linkage == Linkage::External {
            declaration.linkage = Linkage::Weak;
        }

        let scratch = std::mem::replace(&mut self.code, Code::define(self.sources, declaration));
        (self.body.function, self.body.name) = (Some(function), Some(name.symbol));
        self.body.result_address = result.is_aggregate().then(|| self.code.unplaced().param(0));
        self.in_scope(|sema| {
            sema.receive_parameters(&parameters);
            sema.statements(body.statements);
        });
        self.code.return_anything();
        self.check_gotos();
        let Code { function: mut defined, block: last, mut mentions, .. } = std::mem::replace(&mut self.code, scratch);
        let is_reached = clear_unreachable_blocks(&mut defined);
        let has_open_switch = std::mem::take::<Body>(&mut self.body).has_open_switch;
        if result != Ty::Void && is_reached[last] && !has_open_switch && !self.diagnostics.has_errors() {
            self.diagnostics.warning(body.end, "control can reach the end of a function that returns a value");
        }
        mentions.note_uses(&defined);
        self.functions[function].mentions = mentions;
        self.module.functions[function] = defined;
        Ok(())
    }

    fn receive_parameters(&mut self, parameters: &[Parameter<'_>]) {
        let first = usize::from(self.body.result_address.is_some());
        for (index, &Parameter { object, syntax }) in parameters.iter().enumerate() {
            let Some(name) = name_of(syntax.declarator) else { continue };
            if self.complete_layout(object.ty, name.location, "the parameter").is_err() {
                self.poison(name);
                continue;
            }
            let place = self.temporary(object.ty, name.location);
            let passed = Operand::new(object.ty, self.code.unplaced().param(first + index), name.location);
            self.code.location = name.location;
            self.write(place, Operand { qualifiers: Qualifiers::in_space(Space::Generic), ..passed });
            let _ = self.declare(name, Binding::Private { object, address: place.value, known: None });
        }
    }
}
