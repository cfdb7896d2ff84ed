// build.js makes a shader's text the default export of its file.
declare module "*.wgsl" {
  const text: string;
  export default text;
}
