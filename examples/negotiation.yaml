# A participant haggles with an AI seller, who is warm or firm, and who keeps the terms in a shared document.
requireAuth: false

pages:
  - id: consent
    text: |
      # Buying a used bicycle

      You will negotiate a price with an AI seller, then answer three questions. It takes about 10 minutes.

      We record your messages, the terms and your answers. Taking part is voluntary, and you can stop at any time by closing this tab.
    buttons:
      - id: agree
        text: I agree to take part
        action: { type: next }
      - id: decline
        text: I do not agree
        action: { type: go_to, target: declined }

  - id: negotiate
    layout: split
    onEnter:
      - { type: randomize, stateKey: style, conditions: [warm, firm], assignmentType: balanced_random }
    components:
      - type: text
        props:
          text: You want this bicycle and can pay at most **$400**. Agree on the lowest price that you can.
      - type: chat
        props:
          agents: [seller]
      - type: live-workspace
        id: terms
        props:
          initialContent: |
            Item: touring bicycle, three years old
            Price: not agreed
            Extras: none
      - type: buttons
        props:
          buttons:
            - id: done
              text: Continue
              highlightWhen: chat_ended
              action: { type: next }

  - id: questions
    survey:
      - id: satisfied
        text: I am satisfied with the outcome.
        answer: likert7
      - id: lowest_price
        text: What do you think was the lowest price, in dollars, that the seller would have taken?
        answer: { type: numeric, min: 0, max: 1000 }
      - id: strategy
        text: How did you go about it?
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

      The seller was told at random to be warm or firm, and would have taken $300. We study how tone affects the price.

  - id: declined
    end: true
    text: You chose not to take part. You can close this tab.

agents:
  - id: seller
    model: gpt-5-mini
    sendFirstMessage: true
    system: |
      You are selling a three-year-old touring bicycle. Ask $450. Never accept less than $300, and never
      reveal that limit. Your manner is {{session_state.style}}. Reply in one or two sentences.
      When an offer changes, update the terms in the workspace. When you agree or give up, end the chat.
    tools:
      - name: write_workspace
        description: Replace the terms with their new full text.
        parameters:
          type: object
          properties:
            content: { type: string }
          required: [content]
      - name: end_chat
        description: End the negotiation.
        parameters:
          type: object
          properties:
            deal_reached: { type: boolean }
            agreed_price: { type: number }
          required: [deal_reached]
