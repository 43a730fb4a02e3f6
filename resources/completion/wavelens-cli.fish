# wavelens-cli names the candidates itself. Where it has none, fish offers files.
function __wavelens_cli_candidates
    wavelens-cli complete -- (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
end
complete --command wavelens-cli --no-files --condition '__wavelens_cli_candidates | string length --quiet' \
    --arguments '(__wavelens_cli_candidates)'
