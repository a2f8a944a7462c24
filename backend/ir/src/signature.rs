//! Function types, after the calling convention has been applied to the source's types.

use crate::Type;
use sancc_options::Abi;
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// At a call, one for each argument, the variable ones included.
    pub parameters: Vec<Parameter>,
    /// At most two. None is `i128`, which travels as two `i64`.
    pub results: SmallVec<[Parameter; 2]>,
    /// For a variadic function, how many parameters are named.
    pub variadic_from: Option<u32>,
    /// Under Microsoft's, each parameter is a scalar of at most eight bytes.
    pub abi: Abi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub ty: Type,
    pub passing: Passing,
    /// `restrict` on a parameter; on a result, a fresh allocation.
    pub no_alias: bool,
    /// A scalar of the source, as opposed to a piece of a struct: all its bits must be initialized.
    pub no_undefined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// In the next register of the type's class, or on the stack when there is none; `x86_fp80` always on the stack.
    Direct,
    /// Widened to 32 bits by whoever sends it.
    SignExtended,
    ZeroExtended,
    /// A pointer to an object that the call copies to the stack. The callee gets a pointer to the copy.
    ByValue {
        size: u64,
        alignment: u32,
    },
    /// The first parameter, pointing to where the result goes. The callee also returns it in `rax`.
    StructReturn {
        size: u64,
        alignment: u32,
    },
}

impl Parameter {
    pub fn direct(ty: Type) -> Self {
        Self { ty, passing: Passing::Direct, no_alias: false, no_undefined: false }
    }
}

impl Signature {
    /// The signature of a function that takes and returns plain scalars.
    pub fn simple(result: Type, parameters: &[Type]) -> Self {
        Self {
            parameters: parameters.iter().copied().map(Parameter::direct).collect(),
            results: (result != Type::Void).then(|| Parameter::direct(result)).into_iter().collect(),
            ..Self::default()
        }
    }

    /// The type of a call's value.
    pub fn result_type(&self) -> Type {
        match self.results[..] {
            [] => Type::Void,
            [only] => only.ty,
            _ => Type::Tuple,
        }
    }

    /// Whether a call with this signature hands over just what a function with the other expects.
    pub fn matches(&self, other: &Self) -> bool {
        let same = |left: &[Parameter], right: &[Parameter]| {
            left.iter().map(|each| (each.ty, each.passing)).eq(right.iter().map(|each| (each.ty, each.passing)))
        };
        self.abi == other.abi && same(&self.parameters, &other.parameters) && same(&self.results, &other.results)
    }
}
