// Shades that colour blindness brings together differ in lightness. The server reads this as JSON.

export const SHADES = {
  "black": "#0b0d10",
  "blue": "#3468f0",
  "brown": "#6e4220",
  "cyan": "#5fdcf2",
  "gold": "#fbe555",
  "gray": "#9aa0a6",
  "green": "#0f8a60",
  "magenta": "#d94fd0",
  "orange": "#f59a1e",
  "pink": "#ffc4d4",
  "purple": "#55288f",
  "red": "#d92b16",
  "white": "#ffffff"
};
