# The command and the problems of bench/moves, on the simulated machine.
simulated = []
foreach name : ['now', 'alarm_open', 'alarm_set', 'team_lead', 'team_each', 'squad_each']
  simulated += '-Wl,--wrap=lehr_' + name
endforeach
executable('lehr', 'machine.c', '../../src/cli/main.c', link_args: simulated, dependencies: cli_dep)
executable('moves', 'machine.c', moves_sources, link_args: simulated, dependencies: lehr_private)
