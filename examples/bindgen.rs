//! The wasm-bindgen step of `npm run build`: `bindgen INPUT.wasm OUTPUT_FOLDER`.
//!
//! As an example it is pinned by Cargo.lock to the crate's own wasm-bindgen, and nothing needs installing.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [input, output] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen INPUT.wasm OUTPUT_FOLDER".into());
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(input)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(output)?;
    Ok(())
}
