//! Reads types, parameters and constants.

use super::*;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        if !self.cursor.eat("<") {
            return self.cursor.word("a type", Lane::from_keyword).map(Type::from);
        }
        let count: u32 = self.cursor.number()?;
        self.cursor.expect("x")?;
        let ty =
            self.cursor.word("the lane type of a vector with 2, 4, 8 or more lanes, and at most 512 bits", |word| {
                Type::vector(Lane::from_keyword(word)?.into(), count)
            })?;
        self.cursor.expect(">")?;
        Ok(ty)
    }

    /// `void`, a type, or a struct of types.
    pub(super) fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.cursor.eat("{") {
            self.list("}", Self::ty)
        } else {
            Ok(Vec::from_iter(Some(self.ty()?).filter(|&ty| ty != Type::Void)))
        }
    }

    /// A type of memory, of which only the size matters.
    pub(super) fn size_of_type(&mut self) -> Parsed<u64> {
        if self.cursor.token == Token::Punctuation(b'<') && self.cursor.peek() == Token::Punctuation(b'{') {
            self.cursor.expect("< {")?;
            let sizes = self.list("}", Self::size_of_flat_type)?;
            self.cursor.expect(">")?;
            return Ok(sizes.into_iter().fold(0, u64::saturating_add));
        }
        self.size_of_flat_type()
    }

    fn size_of_flat_type(&mut self) -> Parsed<u64> {
        if !self.cursor.eat("[") {
            return Ok(self.ty()?.natural_alignment().into());
        }
        let count: u64 = self.cursor.number()?;
        self.cursor.expect("x")?;
        let size = count.checked_mul(self.ty()?.natural_alignment().into()).filter(|&size| size < 1 << 48);
        self.cursor.expect("]")?;
        size.map_or_else(|| self.cursor.error("the array is too large"), Ok)
    }

    pub(super) fn parameter_attributes(&mut self, ty: Type) -> Parsed<Parameter> {
        const WORDS: [&str; 7] = ["noalias", "noundef", "signext", "zeroext", "byval", "sret", "elementtype"];
        let mut parameter = Parameter::direct(ty);
        while let Some(word) = self.cursor.try_word(|word| WORDS.contains(&word).then_some(word)) {
            match word {
                "noalias" => parameter.no_alias = true,
                "noundef" => parameter.no_undefined = true,
                "signext" => parameter.passing = Passing::SignExtended,
                "zeroext" => parameter.passing = Passing::ZeroExtended,
                "elementtype" => self.cursor.expect("( i8 )")?,
                _ => {
                    self.cursor.expect("(")?;
                    let size = self.size_of_type()?;
                    self.cursor.expect(") align")?;
                    let alignment = self.cursor.alignment()?;
                    parameter.passing = if word == "byval" {
                        Passing::ByValue { size, alignment }
                    } else {
                        Passing::StructReturn { size, alignment }
                    };
                }
            }
        }
        Ok(parameter)
    }

    /// A signature that has only its results yet.
    pub(super) fn results(&mut self) -> Parsed<Signature> {
        let abi = self.cursor.try_word(|word| sancc_options::Abi::ALL.into_iter().find(|abi| abi.keyword() == word));
        let attributes = self.parameter_attributes(Type::Void)?;
        let results = self.result_types()?.into_iter().map(|ty| Parameter { ty, ..attributes }).collect();
        Ok(Signature { results, abi: abi.unwrap_or_default(), ..Signature::default() })
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<u128> {
        if self.cursor.eat("inttoptr") {
            self.cursor.expect("( i64")?;
            let address: i64 = self.cursor.number()?;
            self.cursor.expect("to ptr )")?;
            return Ok((address as u64).into());
        }
        let hexadecimal = |word: &str, prefix: &str| u128::from_str_radix(word.strip_prefix(prefix)?, 16).ok();
        let double = |word: &str| {
            hexadecimal(word, "0x").map(|bits| bits as u64).or_else(|| word.parse().ok().map(f64::to_bits))
        };
        let bits = self.cursor.word("a constant", |word| match (word, ty) {
            ("null" | "false" | "zeroinitializer", _) => Some(0),
            ("true", _) => Some(1),
            (_, Type::F32) => Some(narrow_float(double(word)?).into()),
            (_, Type::F64) => Some(double(word)?.into()),
            (_, Type::F80) => hexadecimal(word, "0xK"),
            (_, Type::F128) => Some(hexadecimal(word, "0xL")?.rotate_left(64)),
            _ => word.parse::<i128>().ok().map(|number| number as u128),
        })?;
        Ok(bits & ty.mask())
    }

    pub(super) fn address(&mut self) -> Parsed<Address> {
        if !self.cursor.eat("blockaddress") {
            return self.symbol().map(Address::Symbol);
        }
        self.cursor.expect("(")?;
        let function = self.symbol()?;
        self.cursor.expect(",")?;
        let block = self.cursor.named(b'%')?;
        self.cursor.expect(")")?;
        Ok(Address::Label(function, self.label(function, block)))
    }

    /// An initializer, whose type has been read and has this size.
    pub(super) fn data(&mut self, size: u64) -> Parsed<Data> {
        if !self.cursor.eat("<") {
            return Ok(vec![self.piece(size)?].into());
        }
        self.cursor.expect("{")?;
        let pieces = self.list("}", |parser| parser.size_of_flat_type().and_then(|size| parser.piece(size)))?;
        self.cursor.expect(">")?;
        Ok(pieces.into())
    }

    fn piece(&mut self, size: u64) -> Parsed<Piece> {
        if self.cursor.eat("zeroinitializer") || self.cursor.eat("null") {
            Ok(Piece::Zeros(size))
        } else if self.cursor.eat("c") {
            self.cursor.bytes().map(Piece::Bytes)
        } else if self.cursor.eat("getelementptr") {
            self.cursor.expect("( i8 , ptr")?;
            let target = self.address()?;
            Ok(Piece::Address { target, addend: self.addend()? })
        } else if self.cursor.eat("trunc") {
            self.cursor.expect("( i64")?;
            let size = size.min(4) as u8;
            let difference = self.difference(size)?;
            self.cursor.expect(&format!("to i{} )", 8 * size)).map(|()| difference)
        } else if self.cursor.token == Token::Word("add") {
            self.difference(8)
        } else if let Token::Named(b'@', _) | Token::Word("blockaddress") = self.cursor.token {
            Ok(Piece::Address { target: self.address()?, addend: 0 })
        } else {
            let bytes = self.cursor.number::<i128>()?.to_le_bytes();
            Ok(Piece::Bytes(bytes[..size.min(16) as usize].to_vec()))
        }
    }

    pub(super) fn addend(&mut self) -> Parsed<i64> {
        self.cursor.expect(", i64")?;
        let addend = self.cursor.number()?;
        self.cursor.expect(")").map(|()| addend)
    }

    fn difference(&mut self, size: u8) -> Parsed<Piece> {
        self.cursor.expect("add ( i64 sub ( i64 ptrtoint ( ptr")?;
        let plus = self.address()?;
        self.cursor.expect("to i64 ) , i64 ptrtoint ( ptr")?;
        let minus = self.address()?;
        self.cursor.expect("to i64 ) )")?;
        Ok(Piece::Difference { plus, minus, addend: self.addend()?, size })
    }
}
