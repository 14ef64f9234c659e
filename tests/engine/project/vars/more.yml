included_value: "{{ text }}!"
twice: 1
twice: 2
