//! Whom a connection trusts.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::model::database::DatabaseUrl;
use crate::model::{Error, Result};

#[expect(deprecated, reason = "the other provider needs tools that a build for Windows lacks")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// Those that the address names, or else the system's.
pub fn authorities(url: &DatabaseUrl) -> Result<Vec<CertificateDer<'static>>> {
    match url.authorities.as_deref().map(Path::new) {
        _ if !url.checks_certificate() => Ok(Vec::new()),
        None => Ok(rustls_native_certs::load_native_certs().certs),
        Some(path) => {
            let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            Some(read.map_err(|error| Error::file(path, error))?)
                .filter(|certificates| !certificates.is_empty())
                .ok_or_else(|| Error::file(path, "this holds no certificate in PEM form"))
        }
    }
}

pub fn client(url: &DatabaseUrl) -> Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| Error::invalid(error.to_string()))?;
    if url.is_loopback() && !url.checks_certificate() {
        return Ok(builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(OnThisComputer(provider())))
            .with_no_client_auth());
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(authorities(url)?);
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}

/// A server at the end of a tunnel may insist on TLS, and its certificate cannot name the loopback address.
#[derive(Debug)]
struct OnThisComputer(Arc<CryptoProvider>);

impl ServerCertVerifier for OnThisComputer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.0.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.0.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}
