//! The diff and the JUnit report.

use std::process::Command;

use crate::support::Run;
use crate::{check, folder_of};

#[test]
fn the_diff_shows_escapes_without_acting_on_them() {
    let source =
        r"console.log('same'); console.log(HOSTED ? '\x1b[2Jnew\r' : 'old'); console.error(HOSTED, '\x9b')";
    let ran = check(&folder_of(&[("\x1b[1m.cjs", source)]), &["."]).run().exits(1);
    let expected = r"diverged    ./\u{1b}[1m.cjs
    stdout differs from byte 6 (- Node, + procstate):
    @@ -1,2 +1,2 @@
      same
    - old
    + \u{1b}[2Jnew\r
    stderr of procstate (not compared):
      true \u{9b}

1 case: 1 diverged, against Node ";
    assert!(ran.stdout.starts_with(expected), "{ran}");
}

#[test]
fn a_long_diff_is_cut_short() {
    let source = "console.log(`${String(HOSTED).repeat(100)}\\n`.repeat(1000))";
    let ran = check(&folder_of(&[("a.cjs", source)]), &["."]).run().exits(1).stdout_has("... and more");
    assert!(ran.stdout.len() < 20_000, "{ran}");
}

#[test]
fn the_junit_report_is_xml_that_jenkins_allows_whatever_the_cases_print() {
    let folder = folder_of(&[
        ("a <&\">.cjs", r"console.log(HOSTED ? ']]><\0\uffff' : '')"),
        ("b.cjs", "throw '<&'"),
        ("c.cjs", "console.log(require('crypto').randomUUID())"),
        ("d.cjs", "// procstate: race"),
    ]);
    check(&folder, &[".", "--junit", "report.xml"]).run().exits(2);
    let read = "import sys, xml.etree.ElementTree as xml
suite = xml.parse(sys.argv[1]).find('testsuite')
print(*(suite.get(count) for count in ['tests', 'failures', 'errors', 'skipped']))
for case in suite: print(case.get('name'), *(note.tag for note in case))
print(suite.find('testcase/failure').text.splitlines()[-1])
allowed = {
    'testsuites': 'name time tests failures errors', 'testsuite': 'name time tests failures errors skipped',
    'testcase': 'name classname time', 'failure': 'message', 'error': 'message', 'skipped': '', 'system-err': '',
}
for element in xml.parse(sys.argv[1]).iter(): assert set(element.attrib) <= set(allowed[element.tag].split())";
    let ran = Command::new("python3").args(["-c", read]).arg(folder.join("report.xml")).run().exits(0);
    let expected = "4 1 1 1\n./a <&\">.cjs failure\n./b.cjs system-err\n./c.cjs skipped\n./d.cjs error\n+ ]]><\\u{0}\\u{ffff}\n";
    assert_eq!(ran.stdout, expected);
}
