//! Certificates of any format and form: what reads is written and read back the same, and is checked.

#![no_main]

use five_proof::{AnyCertificate, CertificateFile, CheckOptions, Zone};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    drop(Zone::from_bytes(input));
    let mut bytes = input.to_vec();
    // The fuzzer would never guess the binary form's checksum.
    if let Some((content @ [0x89, ..], checksum)) = bytes.split_last_chunk_mut() {
        *checksum = crc32fast::hash(content).to_le_bytes();
    }
    let Ok(certificate) = CertificateFile::read(&bytes[..]) else {
        return;
    };
    let mut text = Vec::new();
    certificate.write(&mut text).expect("it writes");
    let mut binary = Vec::new();
    match &certificate {
        CertificateFile::Win(AnyCertificate::Plain(plain)) => binary = plain.to_bytes(),
        other => other.write_packed(&mut binary).expect("it writes"),
    }
    for form in [text, binary] {
        assert_eq!(
            CertificateFile::read(&form[..]).expect("it reads back"),
            certificate
        );
    }
    let options = CheckOptions {
        max_visits: Some(2000),
        memory_mb: 1,
        ..CheckOptions::default()
    };
    match certificate {
        CertificateFile::Win(win) if win.check(&options).is_ok() => {
            win.main_line();
            win.position().canonical();
        }
        CertificateFile::Win(_) => {}
        CertificateFile::Draw(draw) => drop(draw.check(&options)),
    }
});
