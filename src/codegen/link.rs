//! Link options. They are set here, and not in `.cargo/config.toml`, so that every install route gets them.

use std::env;

/// The guard starts before every tool call, and most of its time would go to the dynamic loader.
pub fn for_a_quick_start() -> crate::Result<()> {
    if env::var("TARGET")?.ends_with("-linux-gnu") {
        // At a fixed address, no pointer in the binary's tables has to be relocated.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one library fewer to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    }
    Ok(())
}
