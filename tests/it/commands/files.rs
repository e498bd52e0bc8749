//! Files are written whole or not at all.

use std::io::Write;

use evpo::{Error, write_file};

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
