/** An AssemblyScript file, as WebAssembly in base64. The build compiles it. */
declare module '*.as' {
  const base64: string;
  export default base64;
}
