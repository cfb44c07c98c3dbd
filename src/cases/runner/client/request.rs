//! An HTTP request, as a case states it.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub method: String,
    pub target: String,
    /// By which later steps know it.
    pub name: Option<String>,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// Its last bytes wait for a `release` step.
    pub hold: bool,
    /// The connection stays open after the answer.
    pub keep_alive: bool,
}

impl Request {
    /// Reads a line such as `GET /slow`.
    pub fn from_line(line: &str) -> Result<Self, &'static str> {
        const FORM: &str = "a request is a method and a path with no space in it, as in `GET /health`";
        let [method, target] = line.split_whitespace().collect::<Vec<_>>()[..] else { return Err(FORM) };
        if !is_token(method)
            || !(target.starts_with('/') || target == "*")
            || target.contains(char::is_control)
        {
            return Err(FORM);
        }
        if method.contains(char::is_lowercase) {
            return Err("a request's method is written in capitals, as in `GET /health`");
        }
        Ok(Self { method: method.to_owned(), target: target.to_owned(), ..Self::default() })
    }

    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.target)
    }

    pub(super) fn bytes(&self, port: u16) -> Vec<u8> {
        let lacks = |name: &str| !self.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name));
        let mut text = format!("{} HTTP/1.1\r\n", self.line());
        if lacks("Host") {
            text += &format!("Host: localhost:{port}\r\n");
        }
        for (name, value) in &self.headers {
            text += &format!("{name}: {value}\r\n");
        }
        let has_body = self.body.is_some() || ["POST", "PUT", "PATCH"].contains(&self.method.as_str());
        let body = self.body.as_deref().unwrap_or_default();
        if has_body && lacks("Content-Length") && lacks("Transfer-Encoding") {
            text += &format!("Content-Length: {}\r\n", body.len());
        }
        format!("{text}\r\n{body}").into_bytes()
    }
}

/// Refuses what would not arrive as one header.
pub fn header(name: &str, value: &str) -> Result<(String, String), String> {
    if !is_token(name) {
        return Err(format!("`{name}` cannot be the name of a header"));
    }
    if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
        return Err(format!("the header `{name}` cannot hold a line break or another control character"));
    }
    Ok((name.to_owned(), value.to_owned()))
}

fn is_token(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}
