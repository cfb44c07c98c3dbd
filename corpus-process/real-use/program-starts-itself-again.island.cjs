const { execSync, fork, spawnSync } = require('node:child_process');

exports.restart = () => {
  const [node, program] = process.argv;
  const stdio = 'inherit';
  spawnSync(node, ['--no-deprecation', program, 'flags'], { stdio });
  spawnSync('nice', [node, program, 'nice'], { stdio });
  execSync(`"${node}" "${program}" island shell`, { stdio });
  spawnSync(node, ['-p', '"plain node"'], { stdio });
  const child = fork(program, ['forked']);
  child.on('spawn', () => child.disconnect());
};
exports.flags = () => console.log(process.noDeprecation);
