//! What a kernel may take, and what the host is told about it.

use std::fmt::Write;

use ir::{ArgumentInfo, ArgumentKind, Func, Linkage, Space};

use super::attributes::Attributes;
use super::function::Parameter;
use super::types::{Layout, Ty};
use super::{Checked, Sema};
use crate::ast::{Attribute, Derivation, ExprKind, Name, Specifiers, TypeSpecifier};

impl Sema<'_> {
    /// Called for each declaration: attributes add up, and the definition names the arguments.
    pub fn describe_kernel(
        &mut self,
        function: Func,
        name: Name,
        parameters: &[Parameter<'_>],
        attributes: Attributes<'_>,
    ) {
        if self.functions[function].signature.result != Ty::Void {
            self.diagnostics.error(name.location, "a kernel must return 'void'");
        }
        if self.module.functions[function].linkage == Linkage::Internal {
            self.diagnostics.error(name.location, "a kernel cannot be 'static'");
        }
        let mut info = self.module.functions[function].kernel.take().unwrap_or_default();
        if !self.module.functions[function].is_defined() {
            info.arguments = parameters.iter().filter_map(|parameter| self.kernel_argument(parameter).ok()).collect();
        }
        info.uniform_groups = !self.is_modern() || self.options.uniform_work_group_size;
        for attribute in attributes.iter() {
            let _ = self.kernel_attribute(&mut info, attribute);
        }
        self.module.functions[function].kernel = Some(info);
    }

    fn kernel_attribute(&mut self, info: &mut ir::KernelInfo, attribute: &Attribute<'_>) -> Checked<()> {
        let (name, location) = (self.text(attribute.name.symbol), attribute.name.location);
        let arguments = match name {
            "reqd_work_group_size" | "work_group_size_hint" => {
                let sizes @ [x, y, z] = self.positive_arguments(attribute)?.map(|size| size as u32);
                if name == "reqd_work_group_size" && *info.required_local_size.get_or_insert(sizes) != sizes {
                    self.diagnostics.warning(location, "the kernel already requires another work-group size");
                    return Ok(());
                }
                format!("{x},{y},{z}")
            }
            "vec_type_hint" => match attribute.arguments.first().map(|argument| argument.kind) {
                Some(ExprKind::Type(hint)) => match self.type_name(hint)?.ty {
                    Ty::Number(number) => number.to_string(),
                    ty => return self.error(location, format!("'{}' cannot be vectorised", self.types.spell(ty))),
                },
                _ => return self.error(location, "'vec_type_hint' needs a type"),
            },
            _ => return Ok(()),
        };
        if !info.attributes.contains(name) {
            let separator = if info.attributes.is_empty() { "" } else { " " };
            let _ = write!(info.attributes, "{separator}{name}({arguments})");
        }
        Ok(())
    }

    fn kernel_argument(&mut self, &Parameter { object, syntax }: &Parameter<'_>) -> Checked<ArgumentInfo> {
        let location = syntax.declarator.location;
        let mut type_name = self.specifier_spelling(syntax.specifiers, object.ty);
        let is_pointer = |derivation: &&Derivation<'_>| !matches!(derivation, Derivation::Function { .. });
        type_name.extend(syntax.declarator.derivations.iter().filter(is_pointer).map(|_| '*'));
        let pointee = self.types.pointee(object.ty);
        let varies = matches!(type_name.as_str(), "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t");
        let kind = match (object.ty, pointee) {
            (_, Some(pointee)) if pointee.ty.is_pointer() && !self.is_modern() => {
                return self.error(location, "a kernel cannot take a pointer to a pointer before OpenCL C 2.0");
            }
            (_, Some(pointee)) => match pointee.qualifiers.space {
                Some(space @ (Space::Global | Space::Constant | Space::Local)) => ArgumentKind::Pointer(space),
                _ => return self.error(location, "a kernel's pointer must be 'global', 'constant' or 'local'"),
            },
            (Ty::Image(kind, access), _) => ArgumentKind::Image(kind, access),
            (Ty::Sampler, _) => ArgumentKind::Sampler,
            (Ty::Number(number), _) if object.ty != Ty::BOOL && !varies => ArgumentKind::Value { size: number.bytes() },
            (Ty::Record(id), _) if !self.types.records[id].has_bool_member => {
                let Layout { size, align } = self.types.layout(object.ty).unwrap_or(Layout { size: 0, align: 1 });
                ArgumentKind::Aggregate { size, align }
            }
            (Ty::Record(_), _) => {
                return self.error(location, "a kernel cannot take a struct or union with a 'bool' in it");
            }
            _ => return self.error(location, format!("a kernel cannot take a parameter of type '{type_name}'")),
        };
        Ok(ArgumentInfo {
            name: syntax.declarator.name.map_or("", |name| self.text(name)).to_owned(),
            type_name,
            kind,
            is_const: pointee.is_some_and(|pointee| pointee.qualifiers.is_read_only()),
            is_restrict: object.qualifiers.is_restrict,
            is_volatile: pointee.is_some_and(|pointee| pointee.qualifiers.is_volatile),
        })
    }

    /// The name by which the source gives the innermost type of `ty`.
    fn specifier_spelling(&self, specifiers: &Specifiers<'_>, mut ty: Ty) -> String {
        match specifiers.ty {
            TypeSpecifier::Name(name) => self.text(name.symbol).to_owned(),
            TypeSpecifier::Enum(enumeration) => {
                format!("enum {}", enumeration.tag.map_or("", |tag| self.text(tag.symbol)))
            }
            _ => {
                let inside = |ty| {
                    self.types.pointee(ty).map(|pointee| pointee.ty).or(self.types.array(ty).map(|array| array.element))
                };
                while let Some(inner) = inside(ty) {
                    ty = inner;
                }
                self.types.spell(ty)
            }
        }
    }
}
