//! The safe interface. What the compiler writes is tested elsewhere, through the C interface.

use umber::*;

const COMPUTE: &str = "
override width: u32;
@group(0) @binding(1) var<uniform> scale: vec4f;
@group(2) @binding(3) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(width, 2)
fn fill(@builtin(num_workgroups) count: vec3u) { textureStore(image, count.xy, scale); }";

fn wide(width: u32) -> Options<'static> {
    Options::new().constant("width", width)
}

#[test]
fn threads_share_a_module_and_outputs_outlive_it() {
    let module = Module::parse(COMPUTE, &Options::new()).unwrap();
    let entry = &module.entry_points()[0];
    assert_eq!((entry.name(), entry.stage), ("fill", Stage::Compute));
    let outputs = std::thread::scope(|scope| {
        let module = &module;
        let threads = [8, 16, 32].map(|width| scope.spawn(move || module.emit(&wide(width))));
        threads.map(|thread| thread.join().unwrap().unwrap())
    });
    drop(module);
    let sizes = outputs.map(|output| output.reflection().unwrap().workgroup_size);
    assert_eq!(sizes, [[8, 2, 1], [16, 2, 1], [32, 2, 1]]);
}

#[test]
fn each_target_comes_in_its_own_form() {
    let emit = |target| compile(COMPUTE, &wide(8).target(target)).unwrap();
    assert!(emit(Target::Dxil).code().starts_with(b"DXBC"));
    assert_eq!(emit(Target::Dxil).text(), None);
    assert_eq!(emit(Target::SpirV).words()[0], 0x0723_0203);
    assert!(emit(Target::Hlsl).text().unwrap().contains("numthreads(8, 2, 1)"));
    assert!(emit(Target::Glsl).text().unwrap().starts_with("#version 450"));
    assert!(emit(Target::Wgsl).reflection().is_none());
    assert!(compile(emit(Target::SpirV).code(), &Options::new()).is_ok());
}

#[test]
fn reflection_has_the_layout_of_the_c_structs() {
    let output = compile(COMPUTE, &wide(8).set("rename", "other")).unwrap();
    let reflection = output.reflection().unwrap();
    assert_eq!((reflection.entry_point(), reflection.name()), ("fill", "other"));
    assert_eq!((reflection.stage, reflection.version), (Stage::Compute, 60));
    assert!(reflection.uses_num_workgroups && !reflection.sampler_heap);

    let (scale, image) = (&reflection.bindings()[0], &reflection.bindings()[1]);
    assert_eq!((scale.name(), scale.kind, scale.minimum_size), ("scale", BindingKind::Uniform, 16));
    assert_eq!((image.group, image.binding, image.part), (2, 3, BindingPart::Main));
    assert_eq!((image.kind, image.format()), (BindingKind::StorageTexture, Some("rgba8unorm")));
    assert_eq!((image.register_class(), image.target), ('u', Register { index: 3, space: 2 }));
    assert!(image.in_code && scale.format().is_none());
    let constant = reflection.root_constants()[0];
    assert_eq!(
        (constant.kind, constant.buffer.space, constant.size),
        (RootConstantKind::WorkgroupCount, 8, 12)
    );
    assert!(reflection.to_json().contains(r#""kind": "workgroup-count""#));
}

#[test]
fn an_error_has_its_place_and_crosses_threads() {
    let error =
        compile("// é\nconst x: u32 = 1.5;", &Options::new().file_name("x.wgsl")).unwrap_err();
    let message = &error.messages()[0];
    assert_eq!((error.kind(), message.severity), (ErrorKind::Invalid, Severity::Error));
    assert_eq!((message.place.line, message.place.offset, message.place.utf16_offset), (2, 21, 20));
    assert!(message.to_string().contains(message.text()));
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(boxed.to_string().starts_with("x.wgsl:2:16: error: "));
}

#[test]
fn each_failure_has_its_kind() {
    let failure = |options| compile(COMPUTE, &options).unwrap_err();
    assert_eq!(failure(Options::new()).kind(), ErrorKind::Invalid);
    assert_eq!(failure(wide(8).set("budget", 10)).kind(), ErrorKind::Limit);
    assert_eq!(failure(wide(8).entry("a\0b")).kind(), ErrorKind::BadOptions);
    assert!(failure(wide(8).set("fastmath", true))
        .to_string()
        .contains("did you mean 'fast-math'"));
    assert_eq!(Module::parse([0xFF], &Options::new()).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn stages_link_across_modules() {
    let parse = |source| Module::parse(source, &Options::new()).unwrap();
    let vertex = parse("@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }");
    let fragment = parse("@fragment fn f(@location(0) x: f32) {}");
    assert!(vertex.check(&Options::new()).is_ok());
    assert!(vertex.check(&Options::new().link_module(&fragment)).is_err());
}

#[test]
fn cost_keys_and_extras() {
    let cost = Module::parse(COMPUTE, &Options::new()).unwrap().cost(&wide(8)).unwrap();
    assert!(cost.inlined_bytes > 1000.0 && cost.json.contains(r#""fill""#));
    assert_ne!(cache_key(COMPUTE, &wide(8)).unwrap(), cache_key(COMPUTE, &wide(9)).unwrap());
    let options = wide(8).set("root-signature", true).set("list-ir", true);
    let output = compile(COMPUTE, &options).unwrap();
    assert!(output.root_signature().starts_with(b"DXBC") && output.listing().contains("fill"));
}
