//! Orders a module's functions bottom-up.
//!
//! A depth-first walk of the references breaks each cycle at its back edge. A function's wave is then one more
//! than the latest wave among the functions that it refers to.

use super::Callees;
use sancc_ir::*;

/// Each wave's functions, by their positions in the module.
pub fn bottom_up(module: &Module) -> (Vec<Vec<usize>>, Callees) {
    let table = module.symbols.table();
    let (mut positions, mut references, mut last_user) =
        (table.side_table(usize::MAX), table.side_table(0), table.side_table(SymbolId::NONE));
    for (position, function) in module.functions.iter().enumerate() {
        positions[function.symbol] = position;
    }
    table.iter().for_each(|(_, symbol)| symbol.for_each_reference(|target| references[target] += 1));
    let mut edges = vec![Vec::new(); module.functions.len()];
    for (function, edges) in module.functions.iter().zip(&mut edges) {
        function.for_each_reference(|target| {
            references[target] += 1;
            if std::mem::replace(&mut last_user[target], function.symbol) != function.symbol
                && positions[target] != usize::MAX
            {
                edges.push(positions[target]);
            }
        });
    }

    let mut visited = vec![false; edges.len()];
    let mut wave_of: Vec<Option<usize>> = vec![None; edges.len()];
    let mut waves: Vec<Vec<usize>> = Vec::new();
    // Starting from the exported functions leaves the back edges where recursion really turns back.
    let is_local = |position: &usize| table[module.functions[*position].symbol].linkage.is_local();
    let (local, exported): (Vec<usize>, Vec<usize>) = (0..edges.len()).partition(is_local);
    for root in exported.into_iter().chain(local) {
        let mut stack = Vec::from_iter((!std::mem::replace(&mut visited[root], true)).then_some((root, 0)));
        while let Some((position, next)) = stack.pop() {
            if let Some(&callee) = edges[position].get(next) {
                stack.push((position, next + 1));
                stack.extend((!std::mem::replace(&mut visited[callee], true)).then_some((callee, 0)));
                continue;
            }
            let wave =
                edges[position].iter().filter_map(|&callee| wave_of[callee]).max().map_or(0, |latest| latest + 1);
            wave_of[position] = Some(wave);
            waves.resize(waves.len().max(wave + 1), Vec::new());
            waves[wave].push(position);
        }
    }
    (waves, Callees { finished: vec![None; edges.len()], positions, references, last_user })
}
