//! `target_clones`: a body for each target, and an indirect function that picks one when the program is loaded.

use crate::machine::cpu_supports;
use crate::{Shared, function};
use sancc_ir::{self as ir, Builder, Linkage, SymbolId};
use sancc_sema::{Function, GlobalId};

impl<'a> Shared<'_, 'a> {
    /// Whether this symbol of the function is to have clones. A body that is there only to be inlined needs none.
    pub fn has_clones(&self, id: GlobalId) -> bool {
        self.unit[id].attributes.rare().clones.len() > 1 && !self.unit[id].is_inline_only
    }

    /// Gives the clones and their resolver.
    pub fn lower_clones(&mut self, id: GlobalId, symbol: SymbolId, body: &'a Function<'a>) -> Vec<ir::Function> {
        let (global, original) = (&self.unit[id], self.module.symbols[symbol].clone());
        if body.labels.clone().any(|label| self.unit[sancc_sema::LabelId(label)].is_address_taken) {
            self.refusals
                .push((global.location, "a function with 'target_clones' cannot take a label's address".into()));
        }
        let signature = ir::Signature {
            results: [ir::Parameter::direct(ir::Type::Pointer)].into_iter().collect(),
            ..Default::default()
        };
        let mut attributes = ir::Attributes::from(ir::Attribute::NO_INSTRUMENTATION);
        attributes.code = self.module.symbols.attributes(symbol).code;
        let kind = ir::SymbolKind::Function(ir::FunctionSymbol {
            signature: signature.clone().into(),
            attributes,
            is_defined: false,
        });
        let name =
            self.module.symbols.add(ir::Symbol::new(format!("{}.resolver", original.name), Linkage::Internal, kind));
        let mut resolver = ir::Function::new(name, signature.into());
        let entry = resolver.entry();
        let mut builder = Builder::new(&mut resolver, entry);
        // Resolvers run before libgcc's constructor.
        let start = self.module.symbols.declare_function(
            "__cpu_indicator_init",
            ir::Signature::default(),
            ir::Attribute::empty(),
        );
        let start = builder.symbol_address(start);
        builder.call(&ir::Signature::default().into(), start, &[]);

        let (mut functions, mut chosen) = (Vec::new(), None);
        for clone in global.attributes.rare().clones.iter().rev() {
            let mut own = ir::Symbol::new(
                format!("{}.{}", original.name, clone.name.replace('=', "_")),
                Linkage::Internal,
                original.kind.clone(),
            );
            (own.alignment, own.section) = (original.alignment, original.section.clone());
            if let ir::SymbolKind::Function(function) = &mut own.kind {
                function.attributes.features |= clone.features;
            }
            let own = self.module.symbols.add(own);
            functions.extend(function::lower(self, id, own, body));
            let suits = clone.tested_bits.iter().fold(builder.boolean(true), |all, &bit| {
                let has = cpu_supports(&mut builder, &mut self.module.symbols, bit);
                builder.binary(ir::BinaryOp::And, all, has)
            });
            let address = builder.symbol_address(own);
            chosen = Some(chosen.map_or(address, |worse| builder.select(suits, address, worse)));
        }
        builder.ret(chosen.as_slice());
        self.module.symbols[symbol].kind = ir::SymbolKind::Indirect(name);
        functions.push(resolver);
        functions
    }
}
