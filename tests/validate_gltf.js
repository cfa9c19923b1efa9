// Runs Khronos's validator on a .glb, and fails on any error or warning.
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
require("gltf-validator").validateBytes(bytes).then(({ issues }) => {
  console.log(issues.messages);
  process.exitCode = issues.numErrors + issues.numWarnings ? 1 : 0;
});
