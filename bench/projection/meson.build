# The command and the problems of bench/moves, on the simulated machine.
simulated = []
wrapped = ['now', 'alarm_open', 'alarm_set', 'finish_round', 'walker_advance']
wrapped += ['team_lead', 'team_each', 'team_fill', 'squad_each', 'share_loop']
foreach name : wrapped
  simulated += '-Wl,--wrap=lehr_' + name
endforeach
executable('lehr', 'machine.c', '../../src/cli/main.c', link_args: simulated, dependencies: cli_dep)
executable('moves', 'machine.c', moves_sources, link_args: simulated, dependencies: lehr_private)
