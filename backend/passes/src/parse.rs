//! Reads pipelines written as text, such as `cgscc(inline,function(sroa,loop(licm)))`.
//!
//! A pass of a narrower kind than its manager gets its adaptor, so `sroa,licm` is a pipeline too.

use crate::*;
use sancc_support::{Result, error};

/// A name in a pipeline's text, with what it has in parentheses.
pub struct Element<'t> {
    name: &'t str,
    inner: Option<Vec<Element<'t>>>,
}

pub fn parse_elements(text: &str) -> Result<Vec<Element<'_>>> {
    let mut open: Vec<(&str, Vec<Element>)> = Vec::new();
    let mut elements = Vec::new();
    for piece in text.split_inclusive([',', '(', ')']) {
        let name = piece.trim_end_matches([',', '(', ')']).trim();
        if piece.ends_with('(') && open.len() < 4 {
            open.push((name, std::mem::take(&mut elements)));
            continue;
        }
        elements.extend((!name.is_empty()).then_some(Element { name, inner: None }));
        if piece.ends_with([')', '(']) {
            let (name, outer) = open
                .pop()
                .filter(|_| piece.ends_with(')'))
                .ok_or_else(|| format!("misplaced parenthesis in '{text}'"))?;
            let inner = Some(std::mem::replace(&mut elements, outer));
            elements.push(Element { name, inner });
        }
    }
    if open.is_empty() { Ok(elements) } else { Err(error!("unclosed parenthesis in '{text}'")) }
}

/// Finds a pass by its name.
pub type Lookup<'l> = &'l dyn Fn(&str) -> Option<AnyPass>;

/// A kind of step that an element of a pipeline's text can stand for.
pub trait ParsedStep: Sized {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self>;
}

pub fn parse_steps<Step: ParsedStep>(elements: &[Element], lookup: Lookup) -> Result<PassManager<Step>> {
    Ok(PassManager { steps: elements.iter().map(|element| Step::parse(element, lookup)).collect::<Result<_, _>>()? })
}

impl Element<'_> {
    /// What the adaptor of this name holds; or else the element alone, which is to get that adaptor.
    fn within(&self, adaptor: &str) -> &[Self] {
        self.inner.as_deref().filter(|_| self.name == adaptor).unwrap_or(std::slice::from_ref(self))
    }

    fn pass(&self, lookup: Lookup) -> Option<AnyPass> {
        lookup(self.name).filter(|_| self.inner.is_none())
    }
}

impl ParsedStep for ModuleStep {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self> {
        match element.pass(lookup) {
            Some(AnyPass::Module(pass)) => Ok(pass.into()),
            pass if element.name == "cgscc" || matches!(pass, Some(AnyPass::CallGraph(_))) => {
                parse_steps(element.within("cgscc"), lookup).map(Self::CallGraph)
            }
            _ => parse_steps(element.within("function"), lookup).map(Self::Functions),
        }
    }
}

impl ParsedStep for CallGraphStep {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self> {
        match element.pass(lookup) {
            Some(AnyPass::CallGraph(pass)) => Ok(pass.into()),
            _ => parse_steps(element.within("function"), lookup).map(Self::Functions),
        }
    }
}

impl ParsedStep for FunctionStep {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self> {
        match element.pass(lookup) {
            Some(AnyPass::Function(pass)) => Ok(pass.into()),
            _ => parse_steps(element.within("loop"), lookup).map(Self::Loops),
        }
    }
}

impl ParsedStep for LoopPass {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self> {
        match element.pass(lookup) {
            Some(AnyPass::Loop(pass)) => Ok(pass),
            None if !matches!(element.name, "cgscc" | "function" | "loop") => {
                Err(error!("unknown pass '{}'", element.name))
            }
            _ => Err(error!("'{}' cannot run at this level of the pipeline", element.name)),
        }
    }
}
