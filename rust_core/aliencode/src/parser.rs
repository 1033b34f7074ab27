use crate::error::SyntaxError;
use crate::lexer::{Token, tokens};
use crate::limits::NESTING;
use crate::primitives::Primitive;
use crate::syntax::{Block, Expression, Function, Program, Scope, Statement};

type Parsed<T> = Result<T, SyntaxError>;

pub(crate) fn parse(source: &str) -> Parsed<Program> {
    let mut parser = Parser::new(source)?;
    let program = parser.program()?;
    for &(name, given, line) in &parser.calls {
        let function = program.functions.iter().find(|it| it.name == name);
        let problem = match function.map(|it| it.parameters.len()) {
            None => undefined(name),
            Some(wanted) if wanted != given => miscount(name, wanted, given),
            Some(_) => continue,
        };
        return Err(SyntaxError::new(line, problem));
    }
    Ok(program)
}

/// One expression, whose calls are not checked.
pub(crate) fn parse_formula(source: &str) -> Parsed<Expression> {
    let mut parser = Parser::new(source)?;
    let formula = parser.expression()?;
    parser.expect(&Token::End)?;
    Ok(formula)
}

fn undefined(name: &str) -> String {
    let capitals = name.to_ascii_uppercase();
    let advice = if capitals == "EMIT" || Primitive::named(&capitals).is_some() {
        format!("Write `{capitals}`")
    } else {
        "Define it with DEF".into()
    };
    format!("there is no function `{name:.32}`. {advice}")
}

fn miscount(name: &str, wanted: usize, given: usize) -> String {
    let plural = if wanted == 1 { "" } else { "s" };
    format!("`{name:.32}` takes {wanted} argument{plural}, not {given}")
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, usize)>,
    at: usize,
    nesting: usize,
    loops: usize,
    scope: Scope,
    /// Name, number of arguments and line.
    calls: Vec<(&'a str, usize, usize)>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str) -> Parsed<Self> {
        Ok(Self {
            tokens: tokens(source)?,
            at: 0,
            nesting: 0,
            loops: 0,
            scope: Scope::Top,
            calls: Vec::new(),
        })
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    fn line(&self) -> usize {
        self.tokens[self.at].1
    }

    fn fail<T>(&self, problem: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError::new(self.line(), problem))
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        self.fail(format!("expected {wanted}, but found {}", self.peek()))
    }

    fn accept(&mut self, token: &Token<'_>) -> bool {
        let is_next = self.peek() == token;
        self.at += usize::from(is_next && *token != Token::End);
        is_next
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.accept(&Token::Capitals(word))
    }

    fn expect(&mut self, token: &Token<'_>) -> Parsed<()> {
        if self.accept(token) {
            return Ok(());
        }
        self.unexpected(&token.to_string())
    }

    fn name(&mut self) -> Parsed<String> {
        let &Token::Name(name) = self.peek() else {
            return self.unexpected("a name that starts with a small letter");
        };
        self.at += 1;
        Ok(name.to_owned())
    }

    fn descend(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > NESTING {
            return self.fail(format!("nested over {NESTING} deep. Use variables"));
        }
        Ok(())
    }

    fn bracketed<T>(
        &mut self,
        [open, close]: [char; 2],
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(&Token::Mark(open))?;
        self.descend()?;
        let mut items = Vec::new();
        while !self.accept(&Token::Mark(close)) {
            items.push(item(self)?);
            if !self.accept(&Token::Mark(',')) {
                self.expect(&Token::Mark(close))?;
                break;
            }
        }
        self.nesting -= 1;
        Ok(items)
    }

    fn program(&mut self) -> Parsed<Program> {
        let (mut functions, mut main) = (Vec::<Function>::new(), Vec::new());
        while *self.peek() != Token::End {
            if !self.keyword("DEF") {
                main.push(self.statement()?);
            } else if functions
                .iter()
                .any(|it| *self.peek() == Token::Name(&it.name))
            {
                return self.fail(format!("{} is defined twice. Rename one", self.peek()));
            } else {
                functions.push(self.function()?);
            }
        }
        Ok(Program { functions, main })
    }

    fn function(&mut self) -> Parsed<Function> {
        let name = self.name()?;
        let parameters = self.bracketed(['(', ')'], Self::name)?;
        if (1..parameters.len()).any(|at| parameters[..at].contains(&parameters[at])) {
            return self.fail("two parameters have the same name. Rename one");
        }
        self.scope = Scope::Inside;
        let body = self.closed_block()?;
        self.scope = Scope::Top;
        Ok(Function {
            name,
            parameters,
            body,
        })
    }

    fn block(&mut self) -> Parsed<Block> {
        self.descend()?;
        let mut block = Vec::new();
        while !matches!(
            self.peek(),
            Token::Capitals("END" | "ELIF" | "ELSE") | Token::End
        ) {
            block.push(self.statement()?);
        }
        self.nesting -= 1;
        Ok(block)
    }

    fn closed_block(&mut self) -> Parsed<Block> {
        let block = self.block()?;
        self.expect(&Token::Capitals("END"))?;
        Ok(block)
    }

    fn loop_body(&mut self) -> Parsed<Block> {
        self.loops += 1;
        let body = self.closed_block()?;
        self.loops -= 1;
        Ok(body)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        if self.keyword("IF") {
            self.branches()
        } else if self.keyword("WHILE") {
            Ok(Statement::While(self.expression()?, self.loop_body()?))
        } else if self.keyword("FOR") {
            let name = self.name()?;
            self.expect(&Token::Capitals("IN"))?;
            Ok(Statement::For(name, self.expression()?, self.loop_body()?))
        } else {
            self.simple_statement()
        }
    }

    fn branches(&mut self) -> Parsed<Statement> {
        let mut branches = vec![(self.expression()?, self.block()?)];
        while self.keyword("ELIF") {
            branches.push((self.expression()?, self.block()?));
        }
        // Without ELSE, what follows is END or an error, so this block is empty.
        self.keyword("ELSE");
        Ok(Statement::If(branches, self.closed_block()?))
    }

    fn simple_statement(&mut self) -> Parsed<Statement> {
        match self.peek() {
            Token::Capitals("BREAK") if self.loops == 0 => {
                return self.fail("BREAK belongs inside a loop");
            }
            Token::Capitals("RETURN") if self.scope == Scope::Top => {
                return self.fail("RETURN belongs inside a function. Use EMIT to print");
            }
            Token::Capitals("DEF") => {
                return self.fail("DEF belongs at the top level. Close each block with END");
            }
            Token::Name(_) if self.tokens[self.at + 1].0 == Token::Mark('(') => {
                return self.expression().map(Statement::Call);
            }
            _ => {}
        }
        if self.keyword("SET") {
            let name = self.name()?;
            self.expect(&Token::Mark('='))?;
            Ok(Statement::Set(name, self.expression()?))
        } else if self.keyword("EMIT") {
            Ok(Statement::Emit(self.arguments("EMIT", 1)?.remove(0)))
        } else if self.keyword("RETURN") {
            self.expression().map(Statement::Return)
        } else if self.keyword("BREAK") {
            Ok(Statement::Break)
        } else {
            self.unexpected("a statement such as SET or EMIT")
        }
    }

    fn arguments(&mut self, name: &str, wanted: usize) -> Parsed<Vec<Expression>> {
        let line = self.line();
        let args = self.bracketed(['(', ')'], Self::expression)?;
        if args.len() != wanted {
            return Err(SyntaxError::new(line, miscount(name, wanted, args.len())));
        }
        Ok(args)
    }

    fn expression(&mut self) -> Parsed<Expression> {
        let simple = match *self.peek() {
            Token::Number { minus, digits } => Expression::Number { minus, digits },
            Token::Text(ref text) => Expression::Text(text.clone()),
            Token::Capitals(word @ ("TRUE" | "FALSE")) => Expression::Truth(word == "TRUE"),
            Token::Mark('[') => {
                return (self.bracketed(['[', ']'], Self::expression)).map(Expression::List);
            }
            Token::Capitals(word) => return self.primitive(word),
            Token::Name(name) if self.tokens[self.at + 1].0 == Token::Mark('(') => {
                return self.call(name);
            }
            Token::Name(name) => Expression::Variable(name.to_owned()),
            _ => return self.unexpected("a value"),
        };
        self.at += 1;
        Ok(simple)
    }

    fn primitive(&mut self, word: &str) -> Parsed<Expression> {
        let Some(primitive) = Primitive::named(word) else {
            return self.unexpected("a value or one of the manual's primitives");
        };
        self.at += 1;
        let args = self.arguments(word, primitive.arguments().len())?;
        Ok(Expression::Primitive(primitive, args))
    }

    fn call(&mut self, name: &'a str) -> Parsed<Expression> {
        let line = self.line();
        self.at += 1;
        let args = self.bracketed(['(', ')'], Self::expression)?;
        self.calls.push((name, args.len(), line));
        Ok(Expression::Call(name.to_owned(), args))
    }
}
