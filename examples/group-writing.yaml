# Participants are matched in pairs, and write one text together for an audience that is assigned in turn.
requireAuth: false

pages:
  - id: consent
    text: |
      # Writing together

      You will write a short notice with another participant, then answer two questions. It takes about 15 minutes.

      Your partner sees what you write. We record the text, your messages and your answers. Taking part is voluntary, and you can stop at any time by closing this tab.
    buttons:
      - id: agree
        text: I agree to take part
        action: { type: next }
      - id: decline
        text: I do not agree
        action: { type: go_to, target: declined }

  - id: waiting
    components:
      - type: matchmaking
        props:
          poolId: pairs
          onMatchTarget: write

  - id: write
    layout: split
    components:
      - type: text
        props:
          text: Together, write about 100 words that invite **{{session_state.treatment}}** to a park clean-up.
      - type: timer
        props:
          duration: 600
          warning: 60
          action: { type: next }
      - type: chat
      - type: live-workspace
        id: notice
        props:
          scope: group
          editableBy: participant
          initialContent: "Park clean-up, Saturday at 10\n\n"
      - type: buttons
        props:
          buttons:
            - id: done
              text: We have finished
              action: { type: next }

  - id: questions
    survey:
      - id: worked_well
        text: My partner and I worked well together.
        answer: likert7
      - id: own_share
        text: What percentage of the text did you write?
        answer: { type: numeric, min: 0, max: 100 }
    buttons:
      - id: finish
        text: Finish
        action: { type: next }

  - id: thanks
    end: true
    text: |
      # Thank you

      Pairs wrote for different audiences. We study how two people divide the work of writing.

  - id: declined
    end: true
    text: You chose not to take part. You can close this tab.

  - id: unmatched
    end: true
    text: Nobody else arrived in time, so the study ends here. Thank you for waiting.

matchmaking:
  - id: pairs
    num_users: 2
    timeoutSeconds: 180
    timeoutTarget: unmatched
    assignment:
      type: block
      conditions: [families, students]
