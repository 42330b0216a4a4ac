# When is a look no longer worth its price? mls never looks, and qmdp, which
# expects to be told for free, misjudges a look that can be wrong.
name: The price of looking
envs:
  - env: look-before-you-leap
    sweep:
      price: {from: 0, to: 60, step: 5}
      accuracy: [1, 0.75]
agents: [belief, qmdp, mls]
episodes: 1000
