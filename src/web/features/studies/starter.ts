/** What a new study starts with: small, and ready to publish. */
export const STARTER = `# Press Ctrl+Space for what can go here, and point at a key to see what it does.
requireAuth: false

pages:
  - id: welcome
    text: |
      # Welcome

      This study takes a minute. Taking part is voluntary.
    buttons:
      - text: Start
        action: { type: next }

  - id: questions
    survey:
      - id: enjoys_writing
        text: I enjoy writing with other people.
        answer: likert5
    buttons:
      - text: Finish
        action: { type: next }

  - id: thanks
    end: true
    text: Thank you for taking part.
`;
