# An AI interviewer keeps notes that the participant can read but not edit.
requireAuth: false

pages:
  - id: consent
    text: |
      # An interview about your commute

      An AI will interview you and take notes that you can see. Two questions follow. It takes about 8 minutes.

      We record your messages, the notes and your answers. Taking part is voluntary, and you can stop at any time by closing this tab.
    buttons:
      - id: agree
        text: I agree to take part
        action: { type: next }
      - id: decline
        text: I do not agree
        action: { type: go_to, target: declined }

  - id: interview
    layout: split
    components:
      - type: text
        props:
          text: Answer in your own words. If the notes get something wrong, say so in the chat.
      - type: chat
        props:
          agents: [interviewer]
      - type: live-workspace
        id: notes
        props:
          editableBy: agent
          agents: [interviewer]
          initialContent: "Notes on your commute\n"
      - type: buttons
        props:
          buttons:
            - id: done
              text: Continue
              action: { type: next }

  - id: questions
    survey:
      - id: accurate
        text: The notes say what I meant.
        answer: likert5
      - id: missed
        text: What did they miss or get wrong?
        answer: free_text
        required: false
    buttons:
      - id: finish
        text: Finish
        action: { type: next }

  - id: thanks
    end: true
    text: |
      # Thank you

      We study whether people correct an AI's summary when they can watch it being written.

  - id: declined
    end: true
    text: You chose not to take part. You can close this tab.

agents:
  - id: interviewer
    model: gpt-5-mini
    sendFirstMessage: true
    system: |
      Interview the participant about their journey to work or school: how they travel, how long it takes
      and what they would change. Ask one short question at a time, five at most. After each answer, update
      the notes in the workspace. Write down only what they said.
    tools:
      - name: write_workspace
        description: Replace the notes with their new full text.
        parameters:
          type: object
          properties:
            content: { type: string }
          required: [content]
