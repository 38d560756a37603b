"""What a reader does in a chapter: figures and sliders to move, quizzes, and checked exercises."""
