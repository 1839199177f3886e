//! Generated source as a tree, and its shrinking.
//!
//! Whatever keeps a kernel in bounds, finite and free of races is in a node's own text, never in its children. So a
//! smaller tree is as well defined as the first, if it builds at all.

use std::fmt::{self, Display};

use super::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Stays as long as its parent does.
    Fixed,
    /// May be removed, or give way to the blocks in it.
    Statement,
    Block,
    /// May give way to a constant, or to an expression of its type inside it.
    Expression(Type),
}

#[derive(Clone)]
pub struct Node {
    pub role: Role,
    /// With an `@` for each child.
    text: String,
    children: Vec<Node>,
}

impl Node {
    pub fn new(role: Role, text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        let (text, children) = (text.into(), children.into());
        assert_eq!(text.matches('@').count(), children.len(), "{text}");
        Self { role, text, children }
    }

    pub fn fixed(text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        Self::new(Role::Fixed, text, children)
    }

    pub fn statement(text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        Self::new(Role::Statement, text.into() + "\n", children)
    }

    pub fn expression(ty: Type, text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        Self::new(Role::Expression(ty), text, children)
    }

    pub fn block(statements: Vec<Self>) -> Self {
        Self::new(Role::Block, "@".repeat(statements.len()), statements)
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::fixed(vec!["@"; items.len()].join(", "), items)
    }

    fn flat(&self) -> String {
        let mut children = self.children.iter().map(Self::flat);
        self.text.split('@').flat_map(|text| [text.to_owned(), children.next().unwrap_or_default()]).collect()
    }

    /// What may stand in its place, simplest first.
    fn simplifications(&self) -> Vec<Self> {
        match self.role {
            Role::Statement => {
                let blocks = self.children.iter().filter(|child| child.role == Role::Block);
                // Out of its loop or switch, a jump would go somewhere else.
                let is_movable = |block: &&Self| {
                    self.text.starts_with("if")
                        || !["break;", "continue;"].iter().any(|jump| block.flat().contains(jump))
                };
                std::iter::once(Self::fixed("", [])).chain(blocks.filter(is_movable).cloned()).collect()
            }
            Role::Expression(ty) if !self.children.is_empty() || !self.text.starts_with('(') => {
                let mut simpler = vec![Self::fixed(format!("({ty})1"), []), Self::fixed(format!("({ty})0"), [])];
                self.find_inside(self.role, &mut simpler);
                simpler
            }
            _ => Vec::new(),
        }
    }

    fn find_inside(&self, role: Role, found: &mut Vec<Self>) {
        for child in &self.children {
            if child.role == role { found.push(child.clone()) } else { child.find_inside(role, found) }
        }
    }

    fn at(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |node, &index| &mut node.children[index])
    }

    /// Makes every simplification after which the source `still_fails`: statements first, then expressions.
    pub fn shrink(&mut self, still_fails: &mut impl FnMut(&str) -> bool) {
        for with_expressions in [false, true] {
            while self.shrink_at(&mut Vec::new(), with_expressions, still_fails) {}
        }
    }

    fn shrink_at(
        &mut self,
        path: &mut Vec<usize>,
        with_expressions: bool,
        still_fails: &mut impl FnMut(&str) -> bool,
    ) -> bool {
        if !with_expressions && matches!(self.at(path).role, Role::Expression(_)) {
            return false;
        }
        for simpler in self.at(path).simplifications() {
            let original = std::mem::replace(self.at(path), simpler);
            if still_fails(&self.to_string()) {
                self.shrink_at(path, with_expressions, still_fails);
                return true;
            }
            *self.at(path) = original;
        }
        let mut has_shrunk = false;
        // Uses come after declarations, so they must go first.
        for index in (0..self.at(path).children.len()).rev() {
            path.push(index);
            has_shrunk |= self.shrink_at(path, with_expressions, still_fails);
            path.pop();
        }
        has_shrunk
    }
}

impl Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for line in self.flat().lines() {
            depth -= usize::from(line.starts_with('}'));
            writeln!(out, "{}{line}", "    ".repeat(depth))?;
            depth += usize::from(line.ends_with('{'));
        }
        Ok(())
    }
}
