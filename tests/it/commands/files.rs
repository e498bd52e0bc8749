//! Files are written whole or not at all.

use std::io::Write;

use evpo::Error;
use evpo::frontend::write_file;

use crate::support::Folder;

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new().with("result", "old");
    let failure = write_file(folder.path("result"), |out| {
        out.write_all(&[b'x'; 100_000])?;
        Err::<(), _>(Error::new("no more"))
    });
    assert_eq!((failure, folder.read("result")), (Err(Error::new("no more")), "old".to_owned()));
    assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new().with("private", "old").with("usual", "");
    let mode = |name| std::fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(folder.path("private"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("private", folder.path("link")).unwrap();
    for name in ["link", "fresh"] {
        write_file(folder.path(name), |out| Ok(out.write_all(b"new")?)).unwrap();
    }
    assert_eq!((folder.read("private"), mode("private"), mode("fresh")), ("new".to_owned(), 0o640, mode("usual")));
    assert!(folder.path("link").is_symlink());

    std::fs::set_permissions(folder.path("private"), PermissionsExt::from_mode(0o440)).unwrap();
    let refusal = write_file(folder.path("private"), |_| Ok(())).unwrap_err();
    assert!(refusal.to_string().contains("permission denied") && folder.read("private") == "new");
}

#[cfg(unix)]
#[test]
fn an_input_is_never_the_output_under_any_name() {
    let model = crate::support::evpo("export tiger").stdout;
    let folder = Folder::new().with("m.pomdp", &model).with("end.alpha", "0\n1 2\n");
    std::os::unix::fs::symlink("m.pomdp", folder.path("soft")).unwrap();
    std::fs::hard_link(folder.path("m.pomdp"), folder.path("hard")).unwrap();
    for script in [
        "evpo solve m.pomdp -H 3 --certificate m.pomdp",
        "evpo solve soft -H 3 --certificate ./m.pomdp",
        "evpo export m.pomdp --rounded -o soft",
        "evpo export m.pomdp -o hard",
        "evpo export - -o m.pomdp < m.pomdp",
        "evpo solve tiger --terminal-values end.alpha --certificate end.alpha",
    ] {
        folder.shell(script).refused(&["is an input"]);
    }
    assert_eq!((folder.read("m.pomdp"), folder.read("end.alpha")), (model, "0\n1 2\n".to_owned()));
}

#[cfg(unix)]
#[test]
fn an_open_stream_is_written_through() {
    let model = crate::support::evpo("export tiger").stdout;
    for output in ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "log >> log"] {
        let folder = Folder::new().with("log", "earlier\n");
        folder.shell(&format!("evpo export tiger -o {output}")).ok();
        assert_eq!(folder.read("log"), format!("earlier\n{model}"), "{output}");
    }
    let folder = Folder::new();
    folder.shell("evpo solve tiger --certificate /dev/stdout > both").ok();
    let both = folder.read("both");
    assert!(both.starts_with("evpo-certificate 2") && both.contains("\nend\ntiger, horizon 10"), "{both}");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_followed() {
    let folder = Folder::new();
    folder.shell("mkdir runs && ln -s ../last runs/link && ln -s result last && evpo export tiger -o runs/link").ok();
    assert!(folder.path("runs/link").is_symlink() && folder.path("last").is_symlink());
    assert!(folder.read("result").contains("tiger-left"));
    folder.shell("ln -s loop loop && evpo export tiger -o loop").refused(&["cannot write loop"]);
}
