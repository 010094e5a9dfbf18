//! Everything that comes from the one secret key.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rand::distr::{Alphanumeric, SampleString};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;

/// A key for each purpose, so that nothing sealed for one opens as another.
pub struct Keys {
    root: hmac::Key,
    pub tokens: Sealer,
}

/// ChaCha20-Poly1305 with a fresh random nonce for each message.
pub struct Sealer(LessSafeKey);

impl Keys {
    pub fn new(secret: &str) -> Self {
        let root = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        Self { tokens: Sealer::derive(&root, "tokens"), root }
    }

    pub fn sealer(&self, purpose: &str) -> Sealer {
        Sealer::derive(&self.root, purpose)
    }

    pub fn password(&self, purpose: &str) -> String {
        URL_SAFE_NO_PAD.encode(hmac::sign(&self.root, format!("password {purpose}").as_bytes()))
    }

    pub fn control_token(&self) -> String {
        self.password("control")
    }

    /// Compares in constant time.
    pub fn is_control_token(&self, token: &str) -> bool {
        hmac::verify(&self.root, token.as_bytes(), hmac::sign(&self.root, self.control_token().as_bytes()).as_ref())
            .is_ok()
    }

    /// Tells keys apart, and gives none away.
    pub fn fingerprint(&self) -> String {
        self.password("fingerprint")
    }
}

impl Sealer {
    fn derive(root: &hmac::Key, purpose: &str) -> Self {
        let bytes = hmac::sign(root, format!("sealer {purpose}").as_bytes());
        Self(LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, bytes.as_ref()).expect("SHA-256 gives 32 bytes")))
    }

    /// The result opens only with the same `context`.
    pub fn seal(&self, context: &str, plain: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_LEN] = rand::random();
        let mut sealed = [&nonce, plain].concat();
        let tag = self.0.seal_in_place_separate_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::from(context),
            &mut sealed[NONCE_LEN..],
        );
        sealed.extend(tag.expect("the cipher takes up to 256 GiB").as_ref());
        sealed
    }

    pub fn open(&self, context: &str, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let (nonce, rest) = sealed.split_first_chunk_mut::<NONCE_LEN>()?;
        Some(self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(context), rest).ok()?.to_vec())
    }

    pub fn seal_text(&self, context: &str, plain: &[u8]) -> String {
        URL_SAFE_NO_PAD.encode(self.seal(context, plain))
    }

    /// The decoder refuses stray bits, so each sealed value has one spelling.
    pub fn open_text(&self, context: &str, text: &str) -> Option<Vec<u8>> {
        self.open(context, URL_SAFE_NO_PAD.decode(text).ok()?)
    }
}

/// A hash that can be part of a key, however long the bytes are.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(ring::digest::digest(&ring::digest::SHA256, bytes.as_ref()))
}

/// Random ASCII letters and digits.
pub fn random_id(length: usize) -> String {
    Alphanumeric.sample_string(&mut rand::rng(), length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_with_its_key_purpose_and_context() {
        let keys = Keys::new("one");
        let sealed = keys.sealer("sets").seal("a", b"secret");
        assert_eq!(keys.sealer("sets").open("a", sealed.clone()).unwrap(), b"secret");
        assert_eq!(keys.sealer("sets").open("b", sealed.clone()), None);
        assert_eq!(keys.sealer("cursors").open("a", sealed.clone()), None);
        assert_eq!(Keys::new("two").sealer("sets").open("a", sealed), None);
    }

    #[test]
    fn sealing_twice_uses_two_nonces() {
        let sealer = Keys::new("one").sealer("sets");
        assert_ne!(sealer.seal("a", b"same")[..NONCE_LEN], sealer.seal("a", b"same")[..NONCE_LEN]);
    }
}
