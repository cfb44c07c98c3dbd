exports.wrap = () => {
  const { exit } = process;
  process.exit = (code) => {
    console.log('wrapper', code, process.exitCode);
    exit(code);
  };
};
