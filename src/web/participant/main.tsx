import { createRoot } from "react-dom/client";
import { Entrance } from "./Entrance.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(<Entrance />);
