//! Values that stay in Node, and native functions.

use std::cell::Cell;
use std::rc::Rc;

use procstate::{Kind, Process, Thrown, Value};
use serde::{Deserialize, Serialize};

use crate::harness::fixture;

/// A JavaScript function with these parameters and this body.
fn function(parameters: &str, body: &str) -> Result<Value, Thrown> {
    Process::current()?.island().global()?.get("Function")?.construct(&[parameters.into(), body.into()])
}

fn collect_garbage() -> Result<(), Thrown> {
    let island = Process::current()?.island();
    island.require("node:v8")?.call_method("setFlagsFromString", &["--expose-gc".into()])?;
    island.require("node:vm")?.call_method("runInNewContext", &["gc".into()])?.call(&[]).map(drop)
}

async fn collect_garbage_next_turn() -> Result<(), Thrown> {
    let timers = Process::current()?.island().require("node:timers/promises")?;
    timers.call_method("setTimeout", &[1.into()])?.await?;
    collect_garbage()
}

/// Counts how many of its kind have been dropped.
struct Counted(Rc<Cell<usize>>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.update(|count| count + 1);
    }
}

fn counted_function(dropped: &Rc<Cell<usize>>) -> Value {
    let counted = Counted(Rc::clone(dropped));
    Value::function(move |_| Ok((counted.0.get() > 0).into()))
}

cases! {
    fn objects_keep_their_identity_and_class(process) {
        let options = Value::object([("__proto__", 1.into()), ("list", Value::array([true.into(), Value::NULL]))]);
        assert!(!process.island().is_loaded());
        let map = process.island().global()?.get("Map")?.construct(&[])?;
        map.call_method("set", &[options.clone(), "found".into()])?;
        options.set("added", 2.5)?;
        say!("{}", map.call_method("get", std::slice::from_ref(&options))?.to_text()?);
        say!("{}", options.deserialize::<serde_json::Value>()?);
        say!("{:?} {:?}", options.get("list")?.get(0)?.as_bool(), map.get("size")?.as_f64());
        say!("{}", map.call_method("nothing", &[]).unwrap_err());
        say!("{}", Value::NULL.get("x").unwrap_err());
    } => |program| program.prints(&[
        "found",
        r#"{"__proto__":1,"list":[true,null],"added":2.5}"#,
        "Some(true) Some(1.0)",
        "TypeError: nothing is not a function",
        "TypeError: Cannot read properties of null (reading 'x')",
    ]);

    fn every_kind_of_value_comes_back_the_same() {
        let all = function("", "return [undefined, null, false, -0, NaN, '', 'é', '\\ud800', 'x'.repeat(99), Symbol(), 1n, {}, Map]")?.call(&[])?;
        let same = function("all, at, value", "return Object.is(all[at], value)")?;
        let mut kinds = Vec::new();
        for at in 0..13 {
            let value = all.get(at)?;
            kinds.push(value.kind());
            assert_eq!(same.call(&[all.clone(), at.into(), value])?.as_bool(), Some(true), "at {at}");
        }
        kinds.dedup();
        use Kind::*;
        assert_eq!(kinds, [Undefined, Null, Boolean, Number, String, Symbol, BigInt, Object, Function]);
    } => |program| program.prints(&[]);

    fn text_and_bytes_cross_whole() {
        let same = function("value", "return value")?;
        for text in [String::new(), "a\0b".to_owned(), "Größe 😀".repeat(100_000)] {
            assert_eq!(same.call(&[text.as_str().into()])?.to_text()?, text);
        }
        let bytes: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
        assert_eq!(same.call(&[bytes.as_slice().into()])?.to_bytes()?, bytes);
        assert_eq!(Value::from(bytes).call_method("subarray", &[2.into(), 4.into()])?.to_bytes()?, [2, 3]);
        assert_eq!(Value::from(Vec::new()).to_bytes()?, [0; 0]);
        say!("{}", Value::from("text").to_bytes().unwrap_err().name());
    } => |program| program.prints(&["TypeError"]);

    fn serde_types_cross_as_copies_up_to_a_stated_depth() {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        struct Order { name: String, counts: Vec<u32> }
        let order = Order { name: "nails".to_owned(), counts: vec![1, 2] };
        assert_eq!(Value::serialize(&order)?.deserialize::<Order>()?, order);
        assert_eq!(Value::serialize("text")?.kind(), Kind::String);
        say!("{}", Value::NULL.deserialize::<Order>().unwrap_err().name());
        let nest = function("depth", "let value = 0; while (depth--) value = [value]; return value")?;
        nest.call(&[127.into()])?.deserialize::<serde_json::Value>()?;
        say!("{}", nest.call(&[128.into()])?.deserialize::<serde_json::Value>().unwrap_err());
    } => |program| program.prints(&[
        "TypeError",
        "RangeError: a value from the island cannot be read: it is nested deeper than the limit of 127 levels",
    ]);

    fn any_number_of_arguments_crosses_both_ways() {
        let last = Value::function(|arguments| Ok(Value::array([(arguments.len() as u32).into(), arguments[arguments.len() - 1].clone()])));
        for count in [1, 5, 64, 65, 5000] {
            let arguments: Vec<Value> = (0..count).map(|index| format!("{index:040}").into()).collect();
            assert_eq!(last.call(&arguments)?.deserialize::<(u32, String)>()?, (count, format!("{:040}", count - 1)));
        }
    } => |program| program.prints(&[]);

    fn a_thrown_value_keeps_its_fields_and_identity() {
        let thrown = function("", "throw Object.assign(new RangeError('far'), { status: 416 })")?.call(&[]).unwrap_err();
        say!("{thrown} {:?}", thrown.value()?.get("status")?.as_f64());
        let throws = Value::function(|arguments| Err(arguments[0].clone().into()));
        let catches = function("throws", "const mine = {}; try { throws(mine); } catch (caught) { return caught === mine; }")?;
        say!("{:?}", catches.call(&[throws])?);
    } => |program| program.prints(&["RangeError: far Some(416.0)", "true"]);

    fn promises_are_awaited_on_both_sides(process) {
        let halve = Value::async_function(move |arguments| async move {
            let (later, resolver) = process.promise();
            process.set_immediate(move || resolver.resolve(()));
            later.await?;
            Ok((arguments[0].as_f64().ok_or("not a number")? / 2.0).into())
        });
        process.start_task(async move {
            say!("{:?}", halve.call(&[9.into()])?.await?);
            say!("{}", halve.call(&["nine".into()])?.await.unwrap_err());
            let module = process.island().import(&fixture("awaiting.mjs")).await?;
            say!("{}", module.call_method("greet", &["you".into()])?.await?.to_text()?);
            Ok(())
        });
    } => |program| program.prints(&["4.5", "Error: not a number", "hello you"]);

    fn a_dropped_handle_frees_its_value(process) {
        let object = function("", "return {}")?.call(&[])?;
        let weak = process.island().global()?.get("WeakRef")?.construct(std::slice::from_ref(&object))?;
        process.start_task(async move {
            for handle in [Some(object), None] {
                collect_garbage_next_turn().await?;
                say!("{:?}", weak.call_method("deref", &[])?.kind());
                drop(handle);
            }
            Ok(())
        });
    } => |program| program.prints(&["Object", "Undefined"]);

    fn a_collected_function_drops_its_closure(process) {
        let (dropped, dropped_of_kept) = (Rc::default(), Rc::default());
        process.island().global()?.set("kept", counted_function(&dropped_of_kept))?;
        counted_function(&dropped).call(&[])?;
        process.start_task(async move {
            while dropped.get() == 0 {
                collect_garbage_next_turn().await?;
            }
            say!("{:?}", process.island().global()?.call_method("kept", &[])?);
            Ok(())
        });
    } => |program| program.prints(&["false"]);

    fn closures_are_dropped_while_the_loop_does_not_turn() {
        let dropped = Rc::default();
        for round in 0..5000 {
            counted_function(&dropped).call(&[])?;
            if round == 1000 {
                collect_garbage()?;
            }
        }
        assert!(dropped.get() >= 1000, "{dropped:?}");
    } => |program| program.prints(&[]);

    fn buffers_are_freed_while_the_loop_does_not_turn() {
        let ends = function("bytes", "return bytes.length + bytes[0] + bytes.at(-1)")?;
        for _ in 0..2000 {
            assert_eq!(ends.call(&[vec![1; 1 << 20].into()])?.as_f64(), Some(f64::from((1 << 20) + 2)));
        }
        let mebibytes = function("", "return process.memoryUsage.rss() / 2 ** 20")?.call(&[])?;
        assert!(mebibytes.as_f64() < Some(1000.0), "{mebibytes:?}");
        say!("{:?}", Value::from(Vec::new()).to_bytes()?);
    } => |program| program.prints(&["[]"]);
}
