//! Secrets that open routes. Only their hashes are kept.

use std::io::{self, Write};
use std::path::Path;

use tracing::info;

use crate::error::Error;
use crate::storage::layout::{TOKEN, TOKEN_HASH};

/// Routes whose token is missing refuse everyone.
#[derive(Default)]
#[non_exhaustive]
pub struct Tokens {
    pub operator: Option<Token>,
    /// For machines that check proofs. Whoever has it can make false verdicts.
    pub checker: Option<Token>,
}

/// The hash of a secret.
pub struct Token(blake3::Hash);

impl Token {
    pub fn new(secret: &str) -> Result<Token, Error> {
        let secret = secret.trim();
        if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::refused(
                "a token must be printable ASCII without spaces, and not empty",
            ));
        }
        Ok(Token(hash_of(secret).into()))
    }

    /// The operator's token of a data folder, made if there is none. The file with the secret is
    /// there for the operator, who may take it away or put another in its place.
    pub fn kept_in(folder: &Path) -> Result<Token, Error> {
        let (secret_path, hash_path) = (folder.join(TOKEN), folder.join(TOKEN_HASH));
        let keep = |path: &Path, text: &str| {
            five_files::replace_secret(path, |file| writeln!(file, "{text}"))
        };
        let kept = || {
            let hash = read_if_there(&hash_path)?;
            let secret = match (read_if_there(&secret_path)?, &hash) {
                (Some(secret), _) => secret,
                (None, Some(hash)) => {
                    return blake3::Hash::from_hex(hash.trim())
                        .map(Token)
                        .map_err(Error::refused);
                }
                (None, None) => {
                    let secret = random_secret()?;
                    keep(&secret_path, &secret)?;
                    secret
                }
            };
            let token = Token::new(&secret)?;
            if hash.as_deref().map(str::trim) != Some(&token.0.to_hex()) {
                keep(&hash_path, &token.0.to_hex())?;
            }
            info!("the operator's token is in {}", secret_path.display());
            Ok(token)
        };
        kept().map_err(|cause: Error| Error::refused(format!("{TOKEN}: {cause}")).in_folder(folder))
    }

    /// Hashes compare in constant time.
    pub(crate) fn matches(&self, offered: &str) -> bool {
        self.0 == hash_of(offered)
    }
}

fn read_if_there(path: &Path) -> io::Result<Option<String>> {
    match five_files::read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// A quick hash will do, since the secrets that we make are far too long to guess.
pub fn hash_of(secret: &str) -> [u8; 32] {
    blake3::hash(secret.as_bytes()).into()
}

pub fn random_secret() -> io::Result<String> {
    let mut random = [0u8; 16];
    getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(format!("{:032x}", u128::from_be_bytes(random)))
}
