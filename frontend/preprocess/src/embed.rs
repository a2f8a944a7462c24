//! `#embed` and `__has_embed` (C23 6.10.4).

use crate::Preprocessor;
use crate::include::as_path;
use crate::token::{Token, TokenKind};
use sancc_source::Symbol;

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    unknown: Option<Token>,
}

impl Preprocessor<'_, '_> {
    fn embed_parameters(&mut self, mut tokens: &[Token]) -> Option<Parameters> {
        let mut parameters = Parameters::default();
        while let [name, rest @ ..] = tokens {
            let mut depth = 0;
            let close = rest.iter().position(|token| {
                depth += i32::from(token.kind == TokenKind::LeftParen) - i32::from(token.kind == TokenKind::RightParen);
                depth <= 0
            });
            let Some(close) = close.filter(|&close| close > 0) else {
                parameters.unknown = Some(*name);
                break;
            };
            match self.text(*name).trim_matches('_') {
                "limit" => parameters.limit = Some(self.evaluate_tokens(&rest[1..=close])?),
                "prefix" => parameters.prefix = rest[1..close].to_vec(),
                "suffix" => parameters.suffix = rest[1..close].to_vec(),
                "if_empty" => parameters.if_empty = rest[1..close].to_vec(),
                _ => parameters.unknown = Some(*name),
            }
            tokens = &rest[close + 1..];
        }
        Some(parameters)
    }

    /// The tokens that take the directive's place.
    pub(crate) fn embed(&mut self, directive: Token) -> Vec<Token> {
        self.try_embed(directive).unwrap_or_default()
    }

    fn try_embed(&mut self, directive: Token) -> Option<Vec<Token>> {
        let (name, is_angled) = self.header_name()?;
        let line = self.read_line(true);
        let parameters = self.embed_parameters(&line)?;
        if let Some(unknown) = parameters.unknown {
            self.context.error(unknown.location, format!("unknown embed parameter '{}'", self.text(unknown)));
            return None;
        }
        let Some(header) = self.find_resource(&name, is_angled) else {
            self.abandon(directive.location, format!("'{}' file not found", String::from_utf8_lossy(&name)));
            return None;
        };
        let bytes = self.read_file(header, parameters.limit, directive.location)?;
        if bytes.is_empty() {
            return Some(parameters.if_empty);
        }
        let numbers: Vec<Token> = (0..256).map(|value| self.number_token(value, directive)).collect();
        let comma = Token::new(TokenKind::Comma, Symbol::EMPTY, directive.location);
        let mut tokens = parameters.prefix;
        tokens.extend(bytes.iter().flat_map(|&byte| [comma, numbers[usize::from(byte)]]).skip(1));
        tokens.extend(parameters.suffix);
        Some(tokens)
    }

    /// 0 if the resource cannot be embedded, 1 if it can, 2 if it is empty.
    pub(crate) fn has_embed(&mut self, name: &[u8], is_angled: bool, parameters: &[Token]) -> u64 {
        let parameters = self.embed_parameters(parameters).filter(|parameters| parameters.unknown.is_none());
        let (Some(parameters), Some(header)) = (parameters, self.find_resource(name, is_angled)) else { return 0 };
        self.add_dependency(header);
        match as_path(header.path).metadata() {
            Ok(metadata) if parameters.limit == Some(0) || (metadata.is_file() && metadata.len() == 0) => 2,
            Ok(_) => 1,
            Err(_) => 0,
        }
    }
}
