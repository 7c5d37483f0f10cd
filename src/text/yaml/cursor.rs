//! A position in YAML text, and YAML 1.1's idea of blanks and line breaks.

pub(super) const BOM: &str = "\u{FEFF}";

pub(super) struct Cursor<'t> {
    pub text: &'t str,
    pub offset: usize,
    pub line_start: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            offset: 0,
            line_start: 0,
        }
    }

    /// The byte `ahead` of here. 0 is the end, since text with a NUL never gets this far.
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.offset + ahead)
            .copied()
            .unwrap_or(0)
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    pub fn since(&self, start: usize) -> &'t str {
        &self.text[start..self.offset]
    }

    /// In bytes, which is exact wherever a column matters: only ASCII can come before indentation.
    pub fn column(&self) -> isize {
        (self.offset - self.line_start) as isize
    }

    /// The length of the line break `ahead` of here, or 0.
    fn break_len(&self, ahead: usize) -> usize {
        match self.byte(ahead) {
            b'\n' => 1,
            b'\r' => 1 + usize::from(self.byte(ahead + 1) == b'\n'),
            0xC2 if self.byte(ahead + 1) == 0x85 => 2,
            0xE2 if self.byte(ahead + 1) == 0x80 && matches!(self.byte(ahead + 2), 0xA8 | 0xA9) => {
                3
            }
            _ => 0,
        }
    }

    pub fn at_blank(&self) -> bool {
        matches!(self.byte(0), b' ' | b'\t')
    }

    pub fn at_line_end(&self) -> bool {
        self.byte(0) == 0 || self.break_len(0) > 0
    }

    /// Is there a blank, a line break or the end `ahead` of here?
    pub fn ends_word(&self, ahead: usize) -> bool {
        matches!(self.byte(ahead), 0 | b' ' | b'\t') || self.break_len(ahead) > 0
    }

    /// At `---` or `...`?
    pub fn at_document_marker(&self) -> bool {
        self.column() == 0
            && matches!(
                [0, 1, 2].map(|ahead| self.byte(ahead)),
                [b'-', b'-', b'-'] | [b'.', b'.', b'.']
            )
            && self.ends_word(3)
    }

    /// Passes bytes of one line. `wanted` must treat all bytes past ASCII alike.
    #[inline]
    pub fn skip(&mut self, wanted: impl Fn(u8) -> bool) {
        self.offset += self.text.as_bytes()[self.offset..]
            .iter()
            .take_while(|&&byte| wanted(byte))
            .count();
    }

    /// Like `skip`, and gives what it passed.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t str {
        let start = self.offset;
        self.skip(wanted);
        self.since(start)
    }

    pub fn skip_blanks(&mut self) {
        self.skip(|byte| matches!(byte, b' ' | b'\t'));
    }

    pub fn rest_of_line(&mut self) -> &'t str {
        let start = self.offset;
        while !self.at_line_end() {
            self.offset += 1;
        }
        self.since(start)
    }

    /// Passes a line break, and gives the character that it stands for.
    pub fn take_break(&mut self) -> Option<char> {
        let length = self.break_len(0);
        let character = match length {
            0 => return None,
            3 if self.byte(2) == 0xA8 => '\u{2028}',
            3 => '\u{2029}',
            _ => '\n',
        };
        self.offset += length;
        self.line_start = self.offset;
        Some(character)
    }
}

/// Can this character stand in a YAML file as itself?
pub(super) fn is_printable(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='~' | '\u{85}' | '\u{A0}'..='\u{FFFD}' | '\u{10000}'..)
}
