//! Declarations of typedefs and variables. A private variable is a slot, and any other a global.

use ir::{Global, GlobalData, Linkage, Op, SlotData, Space};

use super::attributes::Attributes;
use super::declarator::{Declared, name_of};
use super::operand::Operand;
use super::scope::Binding;
use super::spelling::space_name;
use super::types::{Layout, Qualified, Qualifiers, Ty};
use super::{Checked, Sema};
use crate::ast::{
    AddressSpace, Declaration, Derivation, InitDeclarator, Initializer, InitializerList, Location, Name, Specifiers,
    Storage, TypeName, TypeSpecifier,
};

pub struct GlobalInfo {
    pub object: Qualified,
    location: Location,
    has_initializer: bool,
    /// Whether it always holds its initial bytes.
    pub is_fixed: bool,
}

/// A variable as one declaration describes it.
#[derive(Clone, Copy)]
struct Variable<'t> {
    name: Name,
    object: Qualified,
    storage: Option<Storage>,
    /// The least alignment that its type's typedef or its attributes ask for.
    align: u32,
    is_weak: bool,
    initializer: Option<Initializer<'t>>,
}

impl Sema<'_> {
    pub fn declaration(&mut self, &Declaration { specifiers, declarators }: &Declaration<'_>) {
        if let (TypeSpecifier::Record(record), []) = (specifiers.ty, declarators)
            && record.members.is_none()
        {
            let _ = self.tagged_record(record, true);
            return;
        }
        let is_inferred = matches!(specifiers.ty, TypeSpecifier::Inferred);
        let base = (!is_inferred).then(|| self.specified_type(specifiers));
        for declarator in declarators {
            let Some(name) = name_of(declarator.declarator) else { continue };
            let outcome = match base {
                Some(base) => base.and_then(|base| self.init_declarator(name, base, specifiers, declarator)),
                None => self.inferred_variable(name, specifiers, declarator),
            };
            if outcome.is_err() {
                self.poison(name);
            }
        }
    }

    fn inferred_variable(
        &mut self,
        name: Name,
        specifiers: &Specifiers<'_>,
        declarator: &InitDeclarator<'_>,
    ) -> Checked<()> {
        let (Some(Initializer::Expr(value)), []) = (declarator.initializer, declarator.declarator.derivations) else {
            return self.specified_type(specifiers).map(drop);
        };
        let is_private = specifiers.storage.is_none()
            && matches!(specifiers.qualifiers.space, None | Some(AddressSpace::Private))
            && self.scopes.open_blocks() > 0;
        // A private variable's initialiser is lowered only once, as macros nest these in statement expressions.
        let value = if is_private { self.rvalue(value) } else { self.unevaluated(|sema| sema.rvalue(value)) }?;
        let base = self.qualify(value.ty.into(), specifiers.qualifiers, specifiers.location)?;
        let initializer = declarator.initializer.filter(|_| !is_private);
        self.init_declarator(name, base, specifiers, &InitDeclarator { initializer, ..*declarator })?;
        if let Some(Binding::Private { object, address, .. }) = self.look_up(name.symbol) {
            self.write(Operand::object(object, address, name.location), value);
        }
        Ok(())
    }

    fn init_declarator(
        &mut self,
        name: Name,
        base: Declared,
        specifiers: &Specifiers<'_>,
        &InitDeclarator { declarator, initializer }: &InitDeclarator<'_>,
    ) -> Checked<()> {
        let storage = specifiers.storage;
        if matches!(storage, Some(Storage::Auto | Storage::Register)) {
            return self.error(specifiers.location, "OpenCL C has no 'auto' or 'register' storage class");
        }
        let is_typedef = storage == Some(Storage::Typedef);
        let is_function = matches!(declarator.derivations.last(), Some(Derivation::Function { .. }));
        if initializer.is_some() && (is_typedef || is_function) {
            return self.error(name.location, "only a variable can have an initializer");
        }
        if is_function && is_typedef {
            return self.declare(name, Binding::FunctionType);
        }
        if is_function {
            return self.function_declaration(name, base, specifiers, declarator).map(drop);
        }
        if specifiers.is_inline || specifiers.is_kernel {
            return self.error(name.location, "only a function can be 'inline' or 'kernel'");
        }
        let declared = self.declared_type(base, specifiers, declarator)?;
        let attributes = Attributes::of(specifiers, declarator);
        let align = self.requested_alignment(attributes)?.or(declared.align);
        if is_typedef {
            return self.typedef(name, Declared { align, ..declared });
        }
        let is_weak = self.has_attribute(attributes, "weak");
        let mut variable =
            Variable { name, object: declared.object(), storage, align: align.unwrap_or(1), is_weak, initializer };
        let space = self.variable_space(&variable)?;
        variable.object.qualifiers.space = Some(space);
        if space == Space::Private { self.private_variable(variable) } else { self.global_variable(variable) }
    }

    fn typedef(&mut self, name: Name, declared: Declared) -> Checked<()> {
        if let Ty::Record(id) = declared.ty {
            self.types.records[id].alias.get_or_insert(self.names.text(name.symbol));
        }
        match self.scopes.ordinary.in_this_scope(name.symbol).map(|entry| entry.meaning) {
            Some(Binding::Type(earlier)) if earlier.object() == declared.object() => Ok(()),
            _ => self.declare(name, Binding::Type(declared)),
        }
    }

    /// Infers and checks where a variable lies (OpenCL C, "Usage for Declaration Scopes and Variable Types").
    fn variable_space(&mut self, variable: &Variable<'_>) -> Checked<Space> {
        let Variable { name, object: Qualified { ty, qualifiers }, .. } = *variable;
        let is_lasting = variable.storage.is_some() || self.scopes.open_blocks() == 0;
        let space = qualifiers.space.unwrap_or(match ty {
            _ if !is_lasting => Space::Private,
            Ty::Sampler => Space::Constant,
            _ => Space::Global,
        });
        let in_kernel = self.body.function.is_some_and(|function| self.functions[function].is_kernel);
        let problem = match (ty, space) {
            (Ty::Image(..), _) => "an image can only be a parameter".into(),
            (Ty::Sampler, Space::Global | Space::Local)
            | (Ty::Event, Space::Global | Space::Local | Space::Constant) => {
                format!("a '{}' cannot be in the {} address space", self.types.spell(ty), space_name(space))
            }
            (_, Space::Generic) => "a variable cannot be in the generic address space".into(),
            (_, Space::Local) if variable.initializer.is_some() => {
                "a 'local' variable cannot have an initializer".into()
            }
            (_, Space::Local | Space::Constant) if self.options.library_mode => return Ok(space),
            (_, Space::Constant) if is_lasting => return Ok(space),
            (_, Space::Global) if is_lasting && self.is_modern() => return Ok(space),
            _ if is_lasting => format!(
                "a program-scope, 'static' or 'extern' variable must be in the {} address space",
                if self.is_modern() { "global or constant" } else { "constant" }
            ),
            (_, Space::Private) => return Ok(space),
            (_, Space::Global) => "a variable in a function must be 'static' or 'extern' to be 'global'".into(),
            _ if in_kernel && self.scopes.open_blocks() == 1 => return Ok(space),
            _ => format!("a '{}' variable must be in the outermost block of a kernel", space_name(space)),
        };
        self.error(name.location, problem)
    }

    /// Reports an incomplete type, unless it is an array whose length an initialiser will give.
    fn expect_sizable(&mut self, ty: Ty, has_initializer: bool, location: Location) -> Checked<()> {
        if !(has_initializer && self.types.array(ty).is_some()) {
            self.complete_layout(ty, location, "the variable")?;
        }
        Ok(())
    }

    fn private_variable(&mut self, Variable { name, mut object, align, initializer, .. }: Variable<'_>) -> Checked<()> {
        self.expect_sizable(object.ty, initializer.is_some(), name.location)?;
        let address = self.temporary(object.ty, name.location).value;
        self.declare(name, Binding::Private { object, address, known: None })?;
        if let Some(initializer) = initializer {
            let place = Operand::object(object, address, name.location);
            let result = self.initialize_private(place, initializer);
            if result.is_err() && self.types.layout(object.ty).is_none() {
                self.scopes.ordinary.bind(name, Binding::Poisoned);
            }
            let (ty, constant) = result?;
            let never_changes = (object.qualifiers.is_const || ty == Ty::Sampler) && !object.qualifiers.is_volatile;
            let known = constant.filter(|_| never_changes);
            if known.is_some() || ty != object.ty {
                object.ty = ty;
                self.scopes.ordinary.bind(name, Binding::Private { object, address, known });
            }
        }
        self.fit_slot(address, object.ty, align);
        Ok(())
    }

    /// Gives a slot its final size and alignment.
    fn fit_slot(&mut self, address: ir::Value, ty: Ty, least_alignment: u32) {
        if let (Op::SlotAddress(slot), Some(Layout { size, align })) =
            (self.code.function.op(address), self.types.layout(ty))
        {
            self.code.function.slots[slot] = SlotData { size, align: align.max(least_alignment) };
        }
    }

    fn global_variable(&mut self, variable: Variable<'_>) -> Checked<()> {
        let Variable { name, object, storage, initializer, .. } = variable;
        let (in_function, is_extern) = (self.scopes.open_blocks() > 0, storage == Some(Storage::Extern));
        if in_function && is_extern && initializer.is_some() {
            return self.error(name.location, "an 'extern' variable in a function cannot have an initializer");
        }
        if object.qualifiers.space == Some(Space::Constant) && !is_extern && initializer.is_none() {
            return self.error(name.location, "a variable in the constant address space needs an initializer");
        }
        if in_function && !is_extern || initializer.is_some() {
            self.expect_sizable(object.ty, initializer.is_some(), name.location)?;
        }
        let global = if in_function && !is_extern {
            let prefix = format!("{}.{}", self.body.name.map_or("", |name| self.text(name)), self.text(name.symbol));
            let global = self.add_unnamed_global(&prefix, object, name.location);
            self.declare(name, Binding::Global(global))?;
            global
        } else {
            self.linked_variable(&variable)?
        };
        let data = &mut self.module.globals[global];
        data.align = data.align.max(variable.align);
        if !is_extern || initializer.is_some() {
            data.initial.get_or_insert_default();
        }
        if variable.is_weak && data.linkage == Linkage::External && data.initial.is_some() {
            data.linkage = Linkage::Weak;
        }
        let Some(initializer) = initializer else { return Ok(()) };
        if std::mem::replace(&mut self.globals[global].has_initializer, true) {
            return self.conflict(name.location, "redefinition of", name.symbol, self.globals[global].location);
        }
        if self.initialize_global(global, initializer).is_err() {
            self.scopes.ordinary.bind(name, Binding::Poisoned);
        }
        let is_replaceable = self.module.globals[global].linkage == Linkage::Weak;
        self.globals[global].is_fixed = object.qualifiers.is_read_only() && !is_replaceable;
        Ok(())
    }

    /// The variable that a name with linkage means, which an earlier declaration may have made.
    fn linked_variable(&mut self, &Variable { name, object, storage, .. }: &Variable<'_>) -> Checked<Global> {
        let is_static = storage == Some(Storage::Static);
        let global = match self.linked.get(&name.symbol) {
            Some(&Binding::Global(global)) => {
                let GlobalInfo { object: earlier, location, .. } = self.globals[global];
                if !self.types.are_compatible(earlier.ty, object.ty) || earlier.qualifiers != object.qualifiers {
                    return self.conflict(name.location, "conflicting types for", name.symbol, location);
                }
                let was_static = self.module.globals[global].linkage == Linkage::Internal;
                if was_static != is_static && storage != Some(Storage::Extern) {
                    return self.conflict(name.location, "conflicting linkage for", name.symbol, location);
                }
                if self.types.layout(object.ty).is_some() {
                    self.set_global_type(global, object.ty);
                }
                global
            }
            Some(_) => return self.conflict(name.location, "a function is already named", name.symbol, Location::NONE),
            None => {
                let linkage = if is_static { Linkage::Internal } else { Linkage::External };
                self.add_global(self.text(name.symbol).to_owned(), linkage, object, name.location)
            }
        };
        self.declare_linked(name, Binding::Global(global))?;
        Ok(global)
    }

    fn add_global(&mut self, name: String, linkage: Linkage, object: Qualified, location: Location) -> Global {
        let (space, span) = (object.qualifiers.access().space, self.sources.span(location));
        let data = GlobalData { name, linkage, space, size: 0, align: 1, initial: None, relocations: Vec::new(), span };
        self.globals.push(GlobalInfo { object, location, has_initializer: false, is_fixed: false });
        let global = self.module.globals.push(data);
        self.set_global_type(global, object.ty);
        global
    }

    /// A global that no other declaration can name.
    pub fn add_unnamed_global(&mut self, prefix: &str, object: Qualified, location: Location) -> Global {
        self.add_global(format!("{prefix}.{}", self.globals.len()), Linkage::Internal, object, location)
    }

    pub fn set_global_type(&mut self, global: Global, ty: Ty) {
        self.globals[global].object.ty = ty;
        if let Some(Layout { size, align }) = self.types.layout(ty) {
            let data = &mut self.module.globals[global];
            (data.size, data.align) = (size, data.align.max(align));
        }
    }

    /// Sizes the variables that were defined without an initialiser before their types were complete.
    pub fn complete_tentative_definitions(&mut self) {
        for global in self.globals.keys() {
            let GlobalInfo { object, location, has_initializer, .. } = self.globals[global];
            if !has_initializer && self.module.globals[global].initial.is_some() {
                let _ = self.complete_layout(object.ty, location, "the variable");
                self.set_global_type(global, object.ty);
            }
        }
    }

    pub fn global_operand(&mut self, global: Global, location: Location) -> Operand {
        Operand::object(self.globals[global].object, self.code.global_address(global), location)
    }

    pub fn variable_alignment(&self, binding: Binding) -> Option<u32> {
        match binding {
            Binding::Global(global) => Some(self.module.globals[global].align),
            Binding::Private { address, .. } => match self.code.function.op(address) {
                Op::SlotAddress(slot) => Some(self.code.function.slots[slot].align),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn compound_literal(
        &mut self,
        ty: &TypeName<'_>,
        list: &InitializerList<'_>,
        location: Location,
    ) -> Checked<Operand> {
        let Qualified { ty, qualifiers } = self.type_name(ty)?.object();
        self.expect_sizable(ty, true, location)?;
        if self.code.must_fold || self.body.function.is_none() {
            let space = if self.is_modern() { Space::Global } else { Space::Constant };
            let object = Qualified { ty, qualifiers: qualifiers.union(Qualifiers::in_space(space)) };
            let global = self.add_unnamed_global("literal", object, location);
            self.initialize_global(global, Initializer::List(list))?;
            // Only the enclosing initialiser can name it, and nothing has changed by then.
            self.globals[global].is_fixed = true;
            return Ok(self.global_operand(global, location));
        }
        let mut place = self.temporary(ty, location);
        place.qualifiers = place.qualifiers.union(qualifiers);
        place.ty = self.initialize_private(place, Initializer::List(list))?.0;
        self.fit_slot(place.value, place.ty, 1);
        Ok(place)
    }
}
