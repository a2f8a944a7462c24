//! The module's scopes and variables, grouped by function, so that each has a number that edits elsewhere leave alone.

use crate::facts::Digest;
use sancc_ir::{DebugInfo, DebugVariable, EntityVec, Scope, ScopeId, ScopeKind, VariableId};
use std::sync::OnceLock;

pub struct Scopes<'m> {
    debug: &'m DebugInfo,
    pub trees: Vec<Tree>,
    pub of_scope: EntityVec<ScopeId, Member>,
    /// Nothing for one at file scope.
    pub of_variable: EntityVec<VariableId, Option<Member>>,
}

/// A function's scope with all that lies within it, in the module's order.
pub struct Tree {
    /// The function's own, from which the others are counted.
    pub line: u32,
    pub scopes: Vec<ScopeId>,
    pub variables: Vec<VariableId>,
    digest: OnceLock<u128>,
}

#[derive(Clone, Copy, Default)]
pub struct Member {
    pub tree: u32,
    pub position: u32,
}

impl<'m> Scopes<'m> {
    pub fn new(debug: &'m DebugInfo) -> Self {
        let (mut trees, mut of_scope) = (Vec::new(), debug.scopes.side_table(Member::default()));
        for (id, scope) in debug.scopes.iter().filter(|(_, scope)| scope.parent.is_none()) {
            of_scope[id].tree = trees.len() as u32;
            trees.push(Tree { line: scope.line, scopes: vec![id], variables: Vec::new(), digest: OnceLock::new() });
        }
        for (id, scope) in debug.scopes.iter().filter(|(_, scope)| scope.parent.is_some()) {
            let tree = of_scope[if scope.parent < id { scope.parent } else { debug.function_of(id) }].tree;
            let scopes = &mut trees[tree as usize].scopes;
            of_scope[id] = Member { tree, position: scopes.len() as u32 };
            scopes.push(id);
        }
        let place = |(id, variable): (VariableId, &DebugVariable)| {
            let tree = of_scope.get(variable.scope)?.tree;
            let variables = &mut trees[tree as usize].variables;
            variables.push(id);
            Some(Member { tree, position: variables.len() as u32 - 1 })
        };
        let of_variable = debug.variables.iter().map(place).collect();
        Self { debug, trees, of_scope, of_variable }
    }

    /// A hash of what a stage may read of a tree: its shape. Names, types and places are for the object's writer.
    pub fn digest(&self, tree: u32) -> u128 {
        let tree = &self.trees[tree as usize];
        *tree.digest.get_or_init(|| {
            let mut digest = Digest::default();
            digest.add((tree.line == 0, tree.scopes.len(), tree.variables.len()));
            for &id in &tree.scopes {
                let Scope { kind, parent, file: _, line: _ } = &self.debug.scopes[id];
                digest.add((matches!(kind, ScopeKind::File), self.of_scope.get(*parent).map(|it| it.position)));
            }
            for &id in &tree.variables {
                let DebugVariable { scope, parameter, name: _, file: _, line: _, ty: _ } = &self.debug.variables[id];
                digest.add((self.of_scope[*scope].position, parameter));
            }
            digest.finish_wide()
        })
    }
}
