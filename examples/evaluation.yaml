# A participant fills in a structured review, with an AI colleague who can read and edit the same fields.
requireAuth: false

pages:
  - id: consent
    text: |
      # Reviewing a proposal

      You will review a short proposal with an AI colleague, then answer two questions. It takes about 8 minutes.

      We record your messages, your review and your answers. Taking part is voluntary, and you can stop at any time by closing this tab.
    buttons:
      - id: agree
        text: I agree to take part
        action: { type: next }
      - id: decline
        text: I do not agree
        action: { type: go_to, target: declined }

  - id: review
    layout: split
    components:
      - type: text
        props:
          text: |
            Read the proposal and fill in the review. Your colleague can help.

            > The town library asks for $12,000 to lend out 40 power tools for a year. In a poll of its
            > visitors, 62% said that they would borrow one. Volunteers would do the repairs.
      - type: chat
        props:
          agents: [colleague]
      - type: live-workspace
        id: review
        props:
          mode: structured
          fields:
            - { id: score, label: Score from 1 to 10, type: number }
            - { id: reasoning, label: Strengths and weaknesses, type: textarea }
            - { id: recommendation, label: Recommendation, type: text }
      - type: buttons
        props:
          buttons:
            - id: done
              text: Submit review
              action: { type: next }

  - id: questions
    survey:
      - id: confident
        text: I am confident in my review.
        answer: likert5
      - id: decided_by
        text: Who decided the score?
        answer: multiple_choice
        choices:
          - { value: self, label: Mostly me }
          - { value: both, label: Both of us }
          - { value: agent, label: Mostly the AI }
    buttons:
      - id: finish
        text: Finish
        action: { type: next }

  - id: thanks
    end: true
    text: |
      # Thank you

      The proposal was made up. We study how much reviewers rely on an AI's judgement.

  - id: declined
    end: true
    text: You chose not to take part. You can close this tab.

agents:
  - id: colleague
    model: gpt-5-mini
    system: |
      You help someone review a proposal: a town library asks for $12,000 to lend out 40 power tools for a
      year, 62% of polled visitors would borrow one, and volunteers would do the repairs.
      Be brief. Change a field of the review only when you are asked to.
    tools:
      - name: write_workspace
        description: Set fields of the review.
        parameters:
          type: object
          properties:
            fields:
              type: object
              properties:
                score: { type: number }
                reasoning: { type: string }
                recommendation: { type: string }
          required: [fields]
