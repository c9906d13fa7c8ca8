//! Keeps `schemas/` in step with the Rust types.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use super::Event;

pub fn of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(forbid_null));
    settings.into_generator().into_root_schema_for::<T>()
}

/// An absent field is left out, never `null`.
fn forbid_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        let only = types[0].clone();
        schema.insert("type".into(), only);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

#[test]
fn the_schemas_match_the_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    let print = |schema| serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let generated: BTreeMap<_, _> = Event::schemas()
        .into_iter()
        .map(|(tag, schema)| (folder.join(format!("{tag}.json")), print(schema)))
        .collect();
    if std::env::var_os("LEGGER_WRITE_SCHEMAS").is_some() {
        fs::create_dir_all(&folder).unwrap();
        generated.iter().for_each(|(path, schema)| fs::write(path, schema).unwrap());
    }
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let kept: BTreeMap<_, _> =
        paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    let drifted: Vec<_> =
        generated.keys().chain(kept.keys()).filter(|&p| generated.get(p) != kept.get(p)).collect();
    assert!(drifted.is_empty(), "run this test with LEGGER_WRITE_SCHEMAS=1 to renew {drifted:?}");
}
